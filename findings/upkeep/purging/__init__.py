"""The one way to remove data: an owner's purge of a project, or of text that leaked into it."""
