# Prescreening with a Bayesian network, on Brazil's national health survey.
#
#     prescreen run studies/pns-bayesnet.yaml --data PATH/TO/pns/2019-extract
#
# --data also takes IBGE's own files of 2013 or 2019. For a table of your own, replace `data` and
# add `outcomes`. docs/papers.md has the results, and where it departs from the paper.
title: Bayesian-network prescreening, PNS
seed: 0
data: {use: pns, with: {path: data/pns/2019-extract}}
validation: {holdout: 0.3}
screening: {sensitivity: 0.8}
defaults: {threshold: youden}

models:
  # These two differ only in `keep`, so they share one bootstrap.
  - name: blanket
    use: sgd
    select: {use: bayesnet, with: {keep: blanket}}
    prepare: {bins: 4}
    balance: oversample
    tune: &search
      search: bayes
      trials: 30
      folds: 5
      space:
        loss: [hinge, modified_huber, log_loss]
        penalty: [l1, l2, elasticnet]
        alpha: {low: 1e-6, high: 1e+6, log: true}
    calibrate: sigmoid

  - name: all_paths
    use: sgd
    select: {use: bayesnet, with: {keep: connected}}
    prepare: {bins: 4}
    balance: oversample
    tune: *search
    calibrate: sigmoid

  - auto
