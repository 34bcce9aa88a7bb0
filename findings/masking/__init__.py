"""Text that a project never keeps or shows: what an owner purged, and the secrets that claims gave away."""
