"""Fills `${NAME}` from the tester's environment, since nonces and cookies expire and must not be frozen."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from verifier.probes.probe import VARIABLE, Probe


def variable_names(probes: Iterable[Probe]) -> list[str]:
    """The names that the tester must set."""
    texts = (text for each in probes for text in (each.path, each.body, each.reproduced_if, *each.headers.values()))
    return sorted({name for text in texts for escaped, name in VARIABLE.findall(text or "") if not escaped})


def fill_variables(probe: Probe, values: Mapping[str, str]) -> Probe:
    """The result may hold credentials: never print or store it."""

    def fill(text: str) -> str:
        return VARIABLE.sub(lambda match: match[0][1:] if match[1] else values[match[2]].strip(), text)

    return replace(
        probe,
        path=fill(probe.path),
        headers={name: fill(value) for name, value in probe.headers.items()},
        body=probe.body and fill(probe.body),
        reproduced_if=fill(probe.reproduced_if),
    )
