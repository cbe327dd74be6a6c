"""The value-unit network of Dawson and Medler."""
