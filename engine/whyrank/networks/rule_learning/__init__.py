"""Short lists of rules, fitted to classified rows."""
