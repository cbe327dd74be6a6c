"""A located document to a Spec, with every fault reported at once."""
