"""From a dataset and a spec to the checked rows, questions and outcomes of a study."""
