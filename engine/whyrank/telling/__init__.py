"""Numbers to terms, sentences, pages and plots."""
