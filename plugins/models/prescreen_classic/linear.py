"""Linear models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import prescreen
from prescreen_classic.options import ClassWeight, Count, Mix, Positive, Share, log_range

Penalty = Literal["l2", "l1", "elasticnet"] | None


class Logistic(prescreen.Model):
    """Penalised logistic regression. The report shows its odds ratios.

    With `C: auto` it chooses the penalty by log loss on inner splits of the training rows.
    """

    name = "logistic"
    prepare = {"scale": "two_sd"}
    space = {"C": log_range(1e-3, 10.0)}
    trusted_types = ("prescreen_classic.portable.Linear",)

    C: Positive | Literal["auto"] = "auto"
    penalty: Penalty = "l2"
    l1_ratio: Mix = 0.5
    solver: Literal["lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga"] | None = (
        None
    )
    max_iter: Count = 1000
    tol: Positive = 1e-4
    fit_intercept: bool = True
    class_weight: ClassWeight = None

    @property
    def calibrates(self) -> bool:
        return self.C == "auto" and self.penalty is not None

    def build(self, context: prescreen.Context) -> Any:
        from sklearn.linear_model import LogisticRegression

        from prescreen_classic.penalty import SelfTunedLogistic

        # scikit-learn is dropping `penalty`, and says the same with C and l1_ratio.
        mix = {"l1": 1.0, "elasticnet": self.l1_ratio}.get(str(self.penalty), 0.0)
        options = self.model_dump(exclude={"penalty"}) | {
            "C": float("inf") if self.penalty is None else 1.0 if self.C == "auto" else self.C,
            "l1_ratio": mix,
            "solver": self.solver or ("saga" if mix else "lbfgs"),
        }
        kind = SelfTunedLogistic if self.calibrates else LogisticRegression
        return kind(**options, random_state=context.seed)

    def describe(self, results: prescreen.Results) -> str:
        if self.penalty is None or "C" not in results.final:
            return "logistic regression" + " without a penalty" * (self.penalty is None)
        penalty = {"l2": "a ridge", "l1": "a lasso", "elasticnet": "an elastic-net"}[self.penalty]
        chosen = " chosen by log loss on inner folds" * results.final["chosen"]
        return f"logistic regression with {penalty} penalty{chosen}, C = {results.final['C']:.2g}"

    def portable(self, estimator: Any) -> Any:
        from prescreen_classic.portable import Linear

        return Linear(estimator.coef_, estimator.intercept_)

    def details(self, estimator: Any, rows: prescreen.Rows) -> Mapping[str, Any]:
        from prescreen_classic.odds import log_odds

        odds = log_odds(estimator.coef_[0], rows)
        return {"log_odds": odds, "C": estimator.C, "chosen": self.calibrates}

    def exhibits(self, results: prescreen.Results) -> Sequence[prescreen.Exhibit]:
        from prescreen_classic.odds import odds_exhibits

        return odds_exhibits(results)


class SGD(prescreen.Model):
    """A linear model fitted by stochastic gradient descent."""

    name = "sgd"
    gives_risks = False
    trusted_types = tuple(
        f"sklearn.linear_model._sgd_fast.{loss}"
        for loss in ("Hinge", "ModifiedHuber", "SquaredHinge")
    )
    space = {
        "loss": ["log_loss", "hinge", "modified_huber"],
        "penalty": ["l2", "l1", "elasticnet"],
        "alpha": log_range(1e-5, 1.0),
    }

    loss: Literal["log_loss", "hinge", "modified_huber", "squared_hinge", "perceptron"] = "log_loss"
    penalty: Penalty = "l2"
    alpha: Positive = 0.01
    l1_ratio: Mix = 0.15
    learning_rate: Literal["optimal", "constant", "invscaling", "adaptive"] = "optimal"
    eta0: Positive = 0.01
    max_iter: Count = 1000
    tol: Positive | None = 1e-3
    average: bool = False
    fit_intercept: bool = True
    class_weight: ClassWeight = None

    def build(self, context: prescreen.Context) -> Any:
        from sklearn.linear_model import SGDClassifier

        return SGDClassifier(**self.model_dump(), random_state=context.seed)


class LDA(prescreen.Model):
    """Linear discriminant analysis, with a shrunk covariance."""

    name = "lda"
    space = {"shrinkage": {"low": 0.01, "high": 0.99}}

    solver: Literal["lsqr", "eigen", "svd"] = "lsqr"
    shrinkage: Literal["auto"] | Share | None = "auto"
    tol: Positive = 1e-4

    def build(self, context: prescreen.Context) -> Any:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        unshrunk = {"shrinkage": None} if self.solver == "svd" else {}
        return LinearDiscriminantAnalysis(**self.model_dump() | unshrunk)


class LinearSVM(prescreen.Model):
    """A linear support vector machine with squared hinge loss: far quicker than `svm`."""

    name = "linear_svm"
    gives_risks = False
    space = {"C": log_range(1e-4, 10.0)}

    C: Positive = 1.0
    tol: Positive = 1e-4
    max_iter: Count = 1000
    class_weight: ClassWeight = None

    def build(self, context: prescreen.Context) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(**self.model_dump(), dual=False, random_state=context.seed)


class Perceptron(prescreen.Model):
    """The perceptron."""

    name = "perceptron"
    gives_risks = False
    trusted_types = SGD.trusted_types
    space = {"penalty": ["l2", "l1"], "alpha": log_range(1e-6, 1e-2)}

    penalty: Penalty = None
    alpha: Positive = 1e-4
    l1_ratio: Mix = 0.15
    eta0: Positive = 1.0
    max_iter: Count = 1000
    tol: Positive | None = 1e-3
    fit_intercept: bool = True
    class_weight: ClassWeight = None

    def build(self, context: prescreen.Context) -> Any:
        from sklearn import linear_model

        return linear_model.Perceptron(**self.model_dump(), random_state=context.seed)
