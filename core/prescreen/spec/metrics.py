"""The built-in metrics' names, apart from their arithmetic: reading a spec needs no numpy."""

from collections.abc import Iterable

LABELS = {
    "auc": "AUC",
    "average_precision": "Average precision",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "f1": "F1",
    "f1_weighted": "Weighted F1",
    "kappa": "Kappa",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "interviews_saved": "Interviews saved",
    "prevalence": "Prevalence",
}

TUNABLE = [name for name in LABELS if name != "prevalence"]


def with_added(added: Iterable[str]) -> list[str]:
    """Every metric's name in the order of the tables. Plugins' follow those of a threshold."""
    names = list(LABELS)
    place = names.index("log_loss")
    return [*names[:place], *added, *names[place:]]
