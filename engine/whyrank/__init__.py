"""whyrank ranks alternatives and says why."""
