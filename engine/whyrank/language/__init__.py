"""Model files, in YAML or the DSL, to a checked Spec, and back to text."""
