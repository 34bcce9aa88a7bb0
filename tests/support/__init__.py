"""Fixtures, test data and stand-in servers that several tests share."""
