"""The extremes of a predictor's output over some of its criteria."""
