"""Source trees, pinned by hash: storing them, and reading their files with secrets masked."""
