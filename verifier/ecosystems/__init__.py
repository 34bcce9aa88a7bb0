"""What a framework's code means: its components, main files and entry points, and a pack of facts.

A module of this package that defines `ECOSYSTEM` is one. Its pack is `packs/NAME.VERSION.md`.
"""

import importlib
import pkgutil

from verifier.ecosystems.base import Ecosystem
from verifier.errors import BadInput
from verifier.sources import Source

_FALLBACK = "generic"


def ecosystems() -> dict[str, Ecosystem]:
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return {module.ECOSYSTEM.name: module.ECOSYSTEM for module in modules if hasattr(module, "ECOSYSTEM")}


def choose_ecosystem(source: Source, name: str = "") -> Ecosystem:
    """The one named, else the first that recognises the source, else the generic one."""
    known = ecosystems()
    if not name:
        return next((each for each in known.values() if each.recognises(source)), known[_FALLBACK])
    if name.lower() not in known:
        raise BadInput(f"There is no ecosystem {name}. Choose from {', '.join(known)}.")
    return known[name.lower()]
