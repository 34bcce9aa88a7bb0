"""Thin views. Each module lists its own routes."""
