import re

from django import forms

from findings.models.remediation import IssueTracker
from reviewapp.pages.components.editing import EditForm, RebasingForm
from reviewapp.pages.components.fields import date_input, textarea_field
from verifier import limits

_TRACKER_URL_SUFFIX = re.compile(r"(?:\.git|(?:/-)?/issues(?:/new)?)?/*$")
_JIRA_URL_SUFFIX = re.compile(r"/(?:browse|secure|projects|jira/(?:software|core))(?:/.*)?$")


def _date_field(label: str, help_text: str, *, required: bool = True) -> forms.DateField:
    return forms.DateField(
        label=label, help_text=help_text, required=required, input_formats=["%Y-%m-%d"], widget=date_input()
    )


def _days_field(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=3650, required=False)


def _version_field() -> forms.CharField:
    return forms.CharField(
        label="Version", max_length=limits.NAME_CHARACTERS, required=False, help_text="Needed for a dependency."
    )


class FixPlanForm(RebasingForm):
    owner = forms.CharField(widget=forms.Select)
    ticket = forms.CharField(label="Ticket link", max_length=2000, required=False, widget=forms.URLInput)
    fix = textarea_field(3, label="Fix")
    fix_version = _version_field()
    due_on = _date_field(label="An earlier deadline", required=False, help_text="Empty: the project's terms set it.")


class AcceptRiskForm(forms.Form):
    until = _date_field(
        label="Accept it until", help_text="The clock starts again the day after. At most a year from now."
    )
    reason = textarea_field(2, label="Reason")


class RecordFixForm(forms.Form):
    fix = textarea_field(2, label="What fixed it")
    fix_version = _version_field()
    unseen = forms.BooleanField(
        label="The scanner cannot see this fix",
        required=False,
        help_text="Such as a guard in another file. Otherwise a later scan that still reports it reopens the clock.",
    )


class RestartClockForm(forms.Form):
    reason = textarea_field(2, label="Reason")


class DeadlinePolicyForm(EditForm):
    critical = _days_field("Critical")
    high = _days_field("High")
    medium = _days_field("Medium")
    low = _days_field("Low")
    info = _days_field("Info")
    remind_days = forms.IntegerField(label="Remind this many days before", min_value=0, max_value=365)
    tracker = forms.ChoiceField(
        choices=[
            ("", "None"),
            (IssueTracker.GITHUB, "GitHub"),
            (IssueTracker.GITLAB, "GitLab"),
            (IssueTracker.JIRA, "Jira"),
        ],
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

    def clean(self) -> None:
        given = self.cleaned_data
        jira = given.get("tracker") == IssueTracker.JIRA
        needed = ["tracker_url"] * bool(given.get("tracker")) + ["jira_project", "jira_issue_type"] * jira
        for name in needed:
            if not given.get(name) and name not in self.errors:
                self.add_error(name, "This tracker needs it.")
        if address := given.get("tracker_url"):
            given["tracker_url"] = _TRACKER_URL_SUFFIX.sub(
                "", _JIRA_URL_SUFFIX.sub("", address) if jira else address, 1
            )


class ProposeForm(forms.Form):
    """Models are named as the operator set them up; the first one's name is empty."""

    proposer = forms.CharField(required=False)
    ratifier = forms.CharField(required=False)
    finding = forms.IntegerField(min_value=1, max_value=2**63 - 1, required=False)
    token_budget = forms.IntegerField(min_value=1, max_value=10**12, required=False)
