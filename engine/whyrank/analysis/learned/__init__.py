"""What only a trained network can be asked: its fit, its doubt, and what would teach it most."""
