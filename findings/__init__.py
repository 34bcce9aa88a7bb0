"""The ledger: what runs claimed, and what people decided."""
