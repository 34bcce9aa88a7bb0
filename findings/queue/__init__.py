"""Lists of findings: filters, groups, duplicates and mutes."""
