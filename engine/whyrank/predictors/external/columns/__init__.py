"""The columns that an outside model is given: their names, order and types."""
