"""Turns ledger values into what templates show."""
