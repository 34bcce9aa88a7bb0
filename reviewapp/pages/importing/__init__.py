"""Uploading a report, following its job, and the pages of runs."""
