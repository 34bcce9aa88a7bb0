"""Open questions and runtime tests, and findings that an analyst adds by hand."""
