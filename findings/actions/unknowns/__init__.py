"""What people do to unknowns and runtime tests."""
