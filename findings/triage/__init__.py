"""People's decisions on a finding: promote, downgrade, reject, dispute, merge and undo."""
