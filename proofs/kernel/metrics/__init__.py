"""The laws of a metric, derived from its own function."""
