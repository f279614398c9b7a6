"""From a saved model to a clinic's interview list, or to an exporter's file."""
