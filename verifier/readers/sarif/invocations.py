"""What a run's invocations say: whether the tool finished, what it could not do, and how its rules were set."""

import re
from collections.abc import Iterator

from verifier.json_value import Json
from verifier.readers import loose
from verifier.readers.account import Account
from verifier.readers.sarif.locations import LocationReader
from verifier.readers.sarif.rules import RuleIndex
from verifier.vocabulary import Role

_CONFIGURATION = "toolConfigurationNotifications"
_SETTINGS = (".yml", ".yaml", ".json", ".toml", ".ini", ".cfg", ".conf", ".xml", "rc")
_NOTIFICATIONS = ("toolExecutionNotifications", _CONFIGURATION)
# Semgrep, CodeQL and others give such a failure only the level `warning`.
_NOT_ANALYSED = re.compile(
    r"(?i)(?:syntax|lexical|pars(?:e|ing)|builder|extraction)[ _-](?:error|warning)|partial ?pars|timeout|timed out"
    r"|out of memory|stack overflow|too many matches"
    r"|(?:not|n't|unable to|failed to) (?:be )?(?:pars|read|analy|extract)"
)
# Semgrep names the file only in its text.
_PATH_IN_TEXT = re.compile(r"[^\n]*?(?: at line (?P<at>[^\n]+):\d+| when running \S+ on (?P<on>[^\n]+)):\n")


class Invocations:
    def __init__(self, value: Json, rules: RuleIndex, notifications: RuleIndex) -> None:
        self.all = [loose.mapping(each) for each in loose.sequence(value)]
        self._notifications = notifications
        self._overrides = [_overrides(each.get("ruleConfigurationOverrides"), rules) for each in self.all]

    def level_of(self, result: dict[str, Json], rule: str) -> Json:
        """The level that the result's invocation gave its rule. A lone invocation need not be named."""
        if not any(self._overrides):
            return None
        index = loose.integer(loose.mapping(result.get("provenance")).get("invocationIndex"))
        if index is None and len(self.all) == 1:
            index = 0
        known = index is not None and 0 <= index < len(self.all)
        return self._overrides[index or 0].get(rule, {}).get("level") if known else None

    def rules_off(self, rules: RuleIndex) -> tuple[str, ...]:
        """The rules that an invocation ran without, by its own setting or by their default."""
        off, settings = rules.off_by_default(), self._overrides or [{}]
        named = off.union(*settings)
        return tuple(
            sorted(
                rule for rule in named if not all(_enabled(each.get(rule, {}), rule not in off) for each in settings)
            )
        )

    def account_for(self, account: Account, locations: LocationReader, *, has_results: bool) -> dict[str, str]:
        """Returns the error of each file that has one. It was not examined, though the run may be successful."""
        stated = [each["executionSuccessful"] for each in self.all if each.get("executionSuccessful") is not None]
        outcomes = list(map(loose.flag, stated))
        if False in outcomes or not (has_results or True in outcomes):
            account.unfinished("the scan did not finish successfully")
        elif None in outcomes:
            account.incomplete("executionSuccessful is neither true nor false")
        notices: dict[str, list[str]] = {}
        failed, general_error = {}, False
        for kind, level, text, paths in self._notices(locations):
            if level == "error" or (level == "warning" and False in outcomes):
                notices.setdefault(text, []).extend(paths)
            if level == "error":
                failed.update(dict.fromkeys(paths, text))
                # Bandit files its parse errors as configuration errors, so the file's name must tell them apart.
                general_error |= not paths or (kind == _CONFIGURATION and paths[0].lower().endswith(_SETTINGS))
        for text, paths in notices.items():
            account.warn(f"the tool reported: {text}{paths_suffix(paths)}")
        if general_error and False not in outcomes:
            account.incomplete("the tool reported an error that names no file of the code")
        return failed

    def _notices(self, locations: LocationReader) -> Iterator[tuple[str, str, str, list[str]]]:
        """Each notification's kind, level, text and files. With no level of its own, it has its descriptor's."""
        for invocation in self.all:
            overrides = _overrides(invocation.get("notificationConfigurationOverrides"), self._notifications)
            for kind, notice in ((key, each) for key in _NOTIFICATIONS for each in loose.mappings(invocation.get(key))):
                details = self._notifications.of({"rule": notice.get("descriptor")})
                level = notice.get("level") or overrides.get(details.rule.id, {}).get("level") or details.level
                text = (
                    loose.text(loose.mapping(notice.get("message")).get("text"))
                    or loose.text(loose.mapping(notice.get("exception")).get("message"))
                    or details.rule.id
                )
                places = (locations.exhibit(each, Role.CONTEXT) for each in loose.sequence(notice.get("locations")))
                paths = [place.path for place in places if place]
                if not paths and (named := _PATH_IN_TEXT.match(f"{text}\n")):
                    paths = [loose.path(named["at"] or named["on"])]
                level = loose.token(level) or "warning"
                is_failure = level == "warning" and _NOT_ANALYSED.search(f"{details.rule.id}\n{text}")
                yield kind, "error" if is_failure else level, text or "(no text)", paths


def _enabled(configuration: dict[str, Json], default: bool) -> bool:
    stated = loose.flag(configuration.get("enabled"))
    return default if stated is None else stated


def _overrides(value: Json, descriptors: RuleIndex) -> dict[str, dict[str, Json]]:
    """Each configuration, by its descriptor's id."""
    return {
        descriptors.of({"rule": each.get("descriptor")}).rule.id: loose.mapping(each.get("configuration"))
        for each in loose.mappings(value)
    }


def paths_suffix(paths: list[str]) -> str:
    others = len(set(paths)) - 1
    return f" ({paths[0]}{f' and {others:,} more' if others else ''})" if paths else ""
