"""The readers of YAML, the DSL and grids, which turn text into a document and check only its syntax."""
