"""Editing, approving, correcting and exporting advisories, and the public advisory pages."""
