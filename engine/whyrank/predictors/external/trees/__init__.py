"""Tree ensembles: read from any library into one form, whose extremes are then found exactly."""
