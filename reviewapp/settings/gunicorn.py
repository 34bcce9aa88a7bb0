"""gunicorn's settings."""

from reviewapp.settings.logs import LOGGING

preload_app = True
graceful_timeout = 5
control_socket_disable = True
logconfig_dict = LOGGING | {"loggers": LOGGING["loggers"] | {"gunicorn.access": {"level": "WARNING"}}}
