"""Starting a review or a verification by a model, and reading what it was asked."""
