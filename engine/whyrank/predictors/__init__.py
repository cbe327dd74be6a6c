"""What gives scores: arrays in, arrays out."""
