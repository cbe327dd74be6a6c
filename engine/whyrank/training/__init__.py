"""Examples to networks, and how well they were learned."""
