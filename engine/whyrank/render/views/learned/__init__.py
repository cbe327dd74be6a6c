"""Views of what only a trained network has: its examples, its choices and its hidden units."""
