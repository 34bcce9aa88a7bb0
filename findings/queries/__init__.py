"""Reading the ledger for lists."""
