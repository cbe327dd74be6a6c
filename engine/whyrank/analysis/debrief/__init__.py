"""What one who lost may be told."""
