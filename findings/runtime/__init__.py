"""Unknowns, and the runtime tests among them. `findings.actions.unknowns` writes them."""
