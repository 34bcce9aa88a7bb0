"""Merging two findings that are one flaw, and splitting them again."""
