"""An owner's purge of a project, or of text that leaked into it."""
