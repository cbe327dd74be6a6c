"""Records to JSON, frames, prose, pages and plots."""
