"""A run's rules, which a result names by id, index or guid, in the driver or in an extension."""

from msgspec import Struct

from verifier.json_value import Json
from verifier.readers import loose
from verifier.readers.sarif.taxonomies import Taxonomies
from verifier.report import Rule

_SEVERITY_PROPERTIES = ("issue_severity", "severity", "problem.severity", "DevSkimSeverity")


class RuleDetails(Struct, frozen=True):
    rule: Rule
    cwe: tuple[int, ...] = ()
    cve: str = ""
    security_severity: Json = None
    own_severity: Json = None
    level: Json = None
    messages: dict[str, Json] = {}
    enabled: bool = True


def own_severity(properties: dict[str, Json]) -> Json:
    """The tool's own property counts only as a word: its numbers follow no common scale."""
    stated = (loose.text(properties[key]) for key in _SEVERITY_PROPERTIES if key in properties)
    words = [each for each in stated if any(map(str.isalpha, each))]
    return next(filter(loose.severity, words), words[0]) if words else None


def cwes_in(properties: dict[str, Json]) -> tuple[int, ...]:
    tagged = [tag for tag in loose.texts(properties.get("tags")) if "cwe" in tag.lower()]
    return loose.cwes([*loose.sequence(properties.get("cwe")), *tagged])


class _ToolComponent:
    def __init__(self, value: Json, listing: str, taxonomies: Taxonomies) -> None:
        component = loose.mapping(value)
        self.names = {loose.text(component.get(key)).lower() for key in ("name", "guid")} - {""}
        rules = [loose.mapping(rule) for rule in loose.sequence(component.get(listing))]
        messages = loose.mapping(component.get("globalMessageStrings"))
        self.rules = [_describe(rule, messages, taxonomies) for rule in rules]
        self.by_id = {details.rule.id: details for details in reversed(self.rules)}
        self.by_guid = {loose.text(rule.get("guid")).lower(): d for rule, d in zip(rules, self.rules, strict=True)}


class RuleIndex:
    def __init__(self, tool: dict[str, Json], taxonomies: Taxonomies, listing: str = "rules") -> None:
        """A tool describes its `notifications` in the same way as its rules."""
        self.taxonomies = taxonomies
        self._driver = _ToolComponent(tool.get("driver"), listing, taxonomies)
        self._extensions = [
            _ToolComponent(each, listing, taxonomies) for each in loose.sequence(tool.get("extensions"))
        ]
        self._shared_messages = loose.mapping(loose.mapping(tool.get("driver")).get("globalMessageStrings"))
        self._by_name: dict[tuple[str, int | None], RuleDetails] = {}

    def all_rules(self) -> tuple[Rule, ...]:
        components = (*self._extensions, self._driver)
        return tuple({d.rule.id: d.rule for component in components for d in component.rules if d.rule.id}.values())

    def off_by_default(self) -> set[str]:
        return {d.rule.id for component in (*self._extensions, self._driver) for d in component.rules if not d.enabled}

    def of(self, result: dict[str, Json]) -> RuleDetails:
        if reference := loose.mapping(result.get("rule")):
            rule_id = loose.line(result.get("ruleId") or reference.get("id"))
            return self._find(rule_id, loose.integer(reference.get("index", result.get("ruleIndex"))), reference)
        key = loose.text(result.get("ruleId")), loose.integer(result.get("ruleIndex"))
        if key not in self._by_name:
            self._by_name[key] = self._find(loose.line(key[0]), key[1], {})
        return self._by_name[key]

    def _find(self, rule_id: str, index: int | None, reference: dict[str, Json]) -> RuleDetails:
        component = self._component(loose.mapping(reference.get("toolComponent")))
        indexed = component.rules[index] if index is not None and 0 <= index < len(component.rules) else None
        if not rule_id:
            guid = loose.text(reference.get("guid")).lower()
            return (guid and component.by_guid.get(guid)) or indexed or self._undescribed("")
        if indexed and indexed.rule.id == rule_id:
            return indexed
        # The id wins where an index disagrees with it. An id can also name a part of a rule: "CA5350/md5".
        for candidate in (rule_id, rule_id.rpartition("/")[0]):
            for each in (component, self._driver, *self._extensions):
                if candidate and candidate in each.by_id:
                    return each.by_id[candidate]
        return self._undescribed(rule_id)

    def _undescribed(self, rule_id: str) -> RuleDetails:
        return RuleDetails(Rule(rule_id), cve=loose.cve(rule_id), messages=self._shared_messages)

    def _component(self, reference: dict[str, Json]) -> _ToolComponent:
        index = loose.integer(reference.get("index"))
        if index is not None and 0 <= index < len(self._extensions):
            return self._extensions[index]
        names = {loose.text(reference.get(key)).lower() for key in ("name", "guid")}
        return next((extension for extension in self._extensions if extension.names & names), self._driver)


def _describe(rule: dict[str, Json], shared_messages: dict[str, Json], taxonomies: Taxonomies) -> RuleDetails:
    def words(key: str) -> str:
        return loose.text(loose.mapping(rule.get(key)).get("text"))

    properties = loose.mapping(rule.get("properties"))
    related = (each.get("target") for each in loose.mappings(rule.get("relationships")))
    return RuleDetails(
        Rule(
            loose.line(rule.get("id")),
            loose.line(words("shortDescription") or rule.get("name")),
            words("help") or words("fullDescription"),
            loose.text(rule.get("helpUri")),
        ),
        cwes_in(properties) or taxonomies.cwes(related),
        loose.cve(rule.get("id")),
        properties.get("security-severity"),
        own_severity(properties),
        loose.mapping(rule.get("defaultConfiguration")).get("level"),
        shared_messages | loose.mapping(rule.get("messageStrings")),
        loose.flag(loose.mapping(rule.get("defaultConfiguration")).get("enabled")) is not False,
    )
