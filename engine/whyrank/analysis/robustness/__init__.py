"""Sensitivity analysis: how firm the first place is."""
