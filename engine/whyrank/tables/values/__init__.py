"""Cells to the numbers and labels that a model declares."""
