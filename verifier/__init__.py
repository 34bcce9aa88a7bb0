"""Everything that can be decided without a database."""
