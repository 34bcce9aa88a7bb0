"""An analyst's own finding. The lines picked so far travel in the address, as `pick=ROLE:START-END:PATH`."""

from django import forms
from django.http import QueryDict

from findings.errors import Refused
from findings.unknowns.actions.add_manual_finding import ManualClaim, PickedLines
from reviewapp.http import whole_number
from reviewapp.pages.components.fields import EnumField, LinesField, cleaned_or_refuse, text_field
from verifier.readers.loose import word
from verifier.report import Lines
from verifier.vocabulary import Role, Severity


class ManualFindingForm(forms.Form):
    title = text_field()
    severity = EnumField(Severity)
    text = text_field()
    cwe = forms.RegexField(
        r"(?i)^(?:CWE-?)?[1-9][0-9]{0,4}$",
        required=False,
        strip=True,
        label="CWE",
        error_messages={"invalid": "Write a number such as 79."},
    )
    component = text_field()
    preconditions = LinesField(required=False)

    def claim(self) -> ManualClaim:
        given = cleaned_or_refuse(self)
        given["cwe"] = int(given["cwe"].upper().lstrip("CWE-")) if given["cwe"] else None
        return ManualClaim(**given)


def pick_parameter(pick: PickedLines) -> str:
    return f"{pick.role}:{pick.lines.start}-{pick.lines.end}:{pick.path}"


def read_picks(query: QueryDict) -> list[PickedLines]:
    """The picks in the URL, and the one that the line picker's form has just sent."""
    picks = []
    for text in query.getlist("pick"):
        role, _, rest = text.partition(":")
        lines, _, path = rest.partition(":")
        picks.append(_parse_pick(role, path, *lines.partition("-")[::2]))
    if "start_line" in query:
        picks.append(_parse_pick(*(str(query.get(name, "")) for name in ("role", "path", "start_line", "end_line"))))
    return list(dict.fromkeys(picks))


def _parse_pick(role: str, path: str, start: str, end: str) -> PickedLines:
    first, known = whole_number(start), word(Role, role)
    if known is None or not first or not path:
        raise Refused("A pick needs a file, a line number and a role.")
    return PickedLines(known, path, Lines(*sorted((first, whole_number(end) or first))))
