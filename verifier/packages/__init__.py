"""Packages: their names, the order of their versions, and their lines in manifests."""
