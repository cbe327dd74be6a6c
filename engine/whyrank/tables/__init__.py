"""Files and frames to arrays, and results to CSV."""
