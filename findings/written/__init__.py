"""Written reports: filing one, its code blocks, its duplicates and the reply to its reporter."""
