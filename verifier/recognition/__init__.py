"""Recognises a finding again in a later run, after its code has moved or changed."""
