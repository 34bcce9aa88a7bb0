"""The way in: settings, pages, the API, the command line and the embedded services."""
