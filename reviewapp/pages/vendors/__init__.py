"""A publication and its vendor."""
