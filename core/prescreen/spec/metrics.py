"""The metrics' names, apart from their arithmetic so that reading a spec needs no numpy."""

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
    "composite": "Composite score",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "interviews_saved": "Interviews saved",
    "prevalence": "Prevalence",
}

# Of the AUC and of kappa, as in the response-error paper.
COMPOSITE_WEIGHTS = (2.0, 0.25)

TUNABLE = [name for name in LABELS if name != "prevalence"]
