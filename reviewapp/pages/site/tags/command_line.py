"""The `proofdesk` command, as pages print it for pasting into a shell."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from django import template
from django.contrib.auth.models import User

from reviewapp.data_folder import DataFolder

register = template.Library()


@register.simple_tag
def proofdesk_command(user: User) -> str:
    """A command that works from any folder. Only the operator is shown the server's paths."""
    installed = Path(sys.executable).with_name("proofdesk")
    if not user.is_superuser or not installed.exists():
        return "proofdesk"
    home = f"PROOFDESK_HOME={shlex.quote(str(DataFolder.find().path))} " if os.environ.get("PROOFDESK_HOME") else ""
    return home + ("proofdesk" if shutil.which("proofdesk") == str(installed) else shlex.quote(str(installed)))
