"""A value-unit network's bands, definite features and rules."""
