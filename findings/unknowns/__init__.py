"""Unknowns: questions that a run left open. A runtime test is an unknown that a tester answers."""
