"""Networks that learn a preference, each with its training."""
