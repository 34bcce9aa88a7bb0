"""What people do with packages, secrets and endpoints."""
