"""The INKA network of Främling and Graillot."""
