#!/usr/bin/env python
"""Django's commands. The embedded database is started first, unless DATABASE_URL names another."""

import sys

from reviewapp.boot import manage

if __name__ == "__main__":
    manage(sys.argv)
