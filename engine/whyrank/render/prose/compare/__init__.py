"""The plan of a comparison: who is ahead, and where the gap comes from."""
