"""The list of findings, with its filters, groups, mutes and duplicates."""
