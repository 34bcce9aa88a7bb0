"""What a restore must not undo. It is read before the tables are replaced, and applied to the restored ones.

A restore gives ids out again, so rows are matched by name and time of creation, or by hash.
"""
