"""Advisories: the gate that they must pass, their publication, corrections and exports."""
