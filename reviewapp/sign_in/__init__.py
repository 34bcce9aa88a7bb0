"""Signing in: by password, link or OpenID Connect, and then the second factor. Only the web server loads this."""
