"""Loads templates without their indentation, which would otherwise be sent with every page."""

import re

from django.template import Origin
from django.template.loaders import filesystem

_PREFORMATTED_OR_INDENT = re.compile(r"(?ms)(<(pre|textarea)\b.*?</\2>)|^ +")


class UnindentingLoader(filesystem.Loader):
    def get_contents(self, origin: Origin) -> str:
        """Line breaks stay, so a template error still names the right line."""
        source = super().get_contents(origin)
        return _PREFORMATTED_OR_INDENT.sub(r"\1", source) if origin.name.endswith(".html") else source
