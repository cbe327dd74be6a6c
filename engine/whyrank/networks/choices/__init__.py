"""Preference learning: INKA trained on choices, ties and rankings."""
