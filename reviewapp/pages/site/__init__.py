"""The home page, the navigation, error pages and health checks."""
