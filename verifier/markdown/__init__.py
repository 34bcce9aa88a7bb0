"""Markdown in claims, comments and advisories: one way to read it, and two to write it out."""
