"""Immutable records of what was found. They know no language, layout or plot."""
