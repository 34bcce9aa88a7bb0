"""Browsing the source that a finding's run scanned."""
