"""How pages write and read dates. Django prefers a language's own formats to those of the settings."""
