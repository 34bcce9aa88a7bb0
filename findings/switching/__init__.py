"""Decisions that people made in another product, as proposals."""
