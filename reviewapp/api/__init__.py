"""The API under /api/v1. Each module's `router` is registered automatically; `unknowns` is the shortest example."""
