"""Cancelling and retrying a background job."""
