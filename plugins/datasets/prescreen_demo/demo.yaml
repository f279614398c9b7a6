title: Depression in a synthetic primary-care cohort
data: demo
columns:
  subgroups: [sex]
models:
  - logistic
  - auto
  - lightgbm
  - name: five questions
    use: logistic
    select: {use: top_k, with: {k: 5}}
noise:
  - {name: misreport, use: response_error, with: {columns: ["domain:lifestyle", "domain:health"]}, rates: [0.1, 0.2, 0.3]}
explain:
  - {use: permutation, models: [lightgbm]}
shortcuts:
  - {use: outcome_items, models: [logistic]}
