"""Form fields, charts, highlighting and template filters that several features use."""
