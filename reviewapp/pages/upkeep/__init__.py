"""Purging leaked text or a whole project."""
