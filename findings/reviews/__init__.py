"""The ledger's side of reviews and verifications made here. The passes themselves are in `verifier.review`."""
