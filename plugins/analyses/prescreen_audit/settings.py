"""What a fit's explanations depend on."""

from prescreen import ExplainerRef, Options


class Explaining(Options):
    explainers: dict[str, ExplainerRef]
    """By their titles. The first leads the audit."""
    expected: list[str]
    """The questions along which the audit follows the risk."""
    only_split: bool
    """Whether the study has no folds."""
