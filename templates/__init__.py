"""Every sentence that a reader sees, one folder per language."""
