"""A view for each kind of record: what the methods of Model return."""
