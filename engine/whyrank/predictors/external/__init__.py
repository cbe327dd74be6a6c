"""Fitted estimators and plain functions."""
