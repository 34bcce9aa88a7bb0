"""Remediation clocks and proposals."""
