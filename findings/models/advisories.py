"""An advisory's draft, its disclosure and its embargo."""
