"""The record that a purge leaves."""
