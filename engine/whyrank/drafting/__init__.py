"""A table or a fitted estimator to a first model."""
