"""Probes and results of runtime tests."""
