"""Where in a table its header, rows and columns are."""
