"""What is used of pgmpy, imported without the warning that it raises about its own modules."""

import warnings

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)
    from pgmpy.base import DAG
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.parameter_estimator import DiscreteBayesianEstimator
    from pgmpy.readwrite import BIFWriter

__all__ = [
    "DAG",
    "BIFWriter",
    "DiscreteBayesianEstimator",
    "DiscreteBayesianNetwork",
    "TabularCPD",
    "VariableElimination",
]
