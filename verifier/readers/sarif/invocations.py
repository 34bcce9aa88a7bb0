"""What a run's invocations say: whether the tool finished, what it could not do, and how its rules were set."""

from collections.abc import Iterator

from verifier.json_value import Json
from verifier.readers import loose
from verifier.readers.account import Account
from verifier.readers.sarif.locations import LocationReader
from verifier.readers.sarif.rules import RuleIndex
from verifier.vocabulary import Role

_NOTIFICATIONS = ("toolExecutionNotifications", "toolConfigurationNotifications")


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
        for level, text, paths in self._notices(locations):
            if level == "error" or (level == "warning" and False in outcomes):
                notices.setdefault(text, []).extend(paths)
            if level == "error":
                failed.update(dict.fromkeys(paths, text))
                general_error |= not paths
        for text, paths in notices.items():
            account.warn(f"the tool reported: {text}{paths_suffix(paths)}")
        if general_error and False not in outcomes:
            account.incomplete("the tool reported an error that names no file")
        return failed

    def _notices(self, locations: LocationReader) -> Iterator[tuple[str, str, list[str]]]:
        """Each notification's level, text and files. With no level of its own, it has its descriptor's."""
        for invocation in self.all:
            overrides = _overrides(invocation.get("notificationConfigurationOverrides"), self._notifications)
            for notice in (each for key in _NOTIFICATIONS for each in loose.mappings(invocation.get(key))):
                details = self._notifications.of({"rule": notice.get("descriptor")})
                level = notice.get("level") or overrides.get(details.rule.id, {}).get("level") or details.level
                text = (
                    loose.text(loose.mapping(notice.get("message")).get("text"))
                    or loose.text(loose.mapping(notice.get("exception")).get("message"))
                    or details.rule.id
                )
                places = (locations.exhibit(each, Role.CONTEXT) for each in loose.sequence(notice.get("locations")))
                yield loose.token(level) or "warning", text or "(no text)", [place.path for place in places if place]


def _overrides(value: Json, descriptors: RuleIndex) -> dict[str, dict[str, Json]]:
    """Each configuration, by its descriptor's id."""
    return {
        descriptors.of({"rule": each.get("descriptor")}).rule.id: loose.mapping(each.get("configuration"))
        for each in loose.mappings(value)
    }


def paths_suffix(paths: list[str]) -> str:
    others = len(set(paths)) - 1
    return f" ({paths[0]}{f' and {others:,} more' if others else ''})" if paths else ""
