"""Finds secrets in source and prose, and masks them."""
