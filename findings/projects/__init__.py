"""Projects, their members, accounts and API tokens."""
