import re
from typing import Any

from django import forms

from findings.models.remediation import Tracker
from reviewapp.pages.components.fields import text_field
from verifier import limits

_PAGES_OF_A_TRACKER = re.compile(r"(?:\.git|(?:/-)?/issues(?:/new)?)?/*$")
_PAGES_OF_JIRA = re.compile(r"/(?:browse|secure|projects|jira/(?:software|core))(?:/.*)?$")


def _prose(label: str, help_text: str = "", rows: int = 2) -> forms.CharField:
    field = text_field()
    field.label, field.help_text, field.widget = label, help_text, forms.Textarea({"rows": rows})
    return field


def _day(**options: Any) -> forms.DateField:
    return forms.DateField(input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **options)


def _days(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=3650, required=False)


def _version() -> forms.CharField:
    return forms.CharField(
        label="Version", max_length=limits.NAME_CHARACTERS, required=False, help_text="Needed for a dependency."
    )


class PlanForm(forms.Form):
    owner = forms.CharField(widget=forms.Select)
    ticket = forms.CharField(label="Ticket link", max_length=2000, required=False, widget=forms.URLInput)
    fix = _prose("Fix", rows=3)
    fix_version = _version()
    due_on = _day(label="An earlier deadline", required=False, help_text="Empty: the project's terms set it.")


class AcceptForm(forms.Form):
    until = _day(label="Accept it until", help_text="The clock starts again the day after. At most a year from now.")
    reason = _prose("Reason")


class FixedForm(forms.Form):
    fix = _prose("What fixed it")
    fix_version = _version()
    unseen = forms.BooleanField(
        label="The scanner cannot see this fix",
        required=False,
        help_text="Such as a guard in another file. Otherwise a later scan that still reports it reopens the clock.",
    )


class RestartForm(forms.Form):
    reason = _prose("Reason")


class TermsForm(forms.Form):
    critical = _days("Critical")
    high = _days("High")
    medium = _days("Medium")
    low = _days("Low")
    info = _days("Info")
    remind_days = forms.IntegerField(label="Remind this many days before", min_value=0, max_value=365)
    tracker = forms.ChoiceField(
        choices=[("", "None"), (Tracker.GITHUB, "GitHub"), (Tracker.GITLAB, "GitLab"), (Tracker.JIRA, "Jira")],
        required=False,
    )
    tracker_url = forms.RegexField(
        r"^https?://[^\s/?#@][^\s?#@]*$",
        label="Its address",
        max_length=500,
        required=False,
        strip=True,
        help_text="The repository, such as https://github.com/OWNER/REPO, or the Jira site.",
        error_messages={"invalid": "It begins with https:// and holds no space, @, ? or #."},
    )
    jira_project = forms.IntegerField(label="Jira project id", min_value=1, max_value=2**31 - 1, required=False)
    jira_issue_type = forms.IntegerField(label="Jira issue type id", min_value=1, max_value=2**31 - 1, required=False)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        jira = given.get("tracker") == Tracker.JIRA
        needed = ["tracker_url"] * bool(given.get("tracker")) + ["jira_project", "jira_issue_type"] * jira
        for name in needed:
            if not given.get(name) and name not in self.errors:
                self.add_error(name, "This tracker needs it.")
        if address := given.get("tracker_url"):
            given["tracker_url"] = _PAGES_OF_A_TRACKER.sub("", _PAGES_OF_JIRA.sub("", address) if jira else address, 1)
        return given


class ProposeForm(forms.Form):
    """Models are named as the operator set them up; the first one's name is empty."""

    proposer = forms.CharField(required=False)
    ratifier = forms.CharField(required=False)
    finding = forms.IntegerField(min_value=1, max_value=2**63 - 1, required=False)
    token_budget = forms.IntegerField(min_value=1, max_value=10**12, required=False)
