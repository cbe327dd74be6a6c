"""The numbers behind an explanation, found by asking a predictor."""
