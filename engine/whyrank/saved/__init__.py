"""Saved models: the archive, and the migrations of its earlier formats."""
