"""The index of a pinned source: its masked text and its outlines, cached in file storage and never in the ledger."""
