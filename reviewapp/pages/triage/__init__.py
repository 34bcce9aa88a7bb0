"""A finding's page, and decisions on one finding or on many."""
