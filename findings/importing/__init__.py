"""Turns a report into runs and findings, and tells which findings are new, known or gone."""
