from django import forms

from findings.vocabulary import MemberRole
from reviewapp.pages.components.editing import EditForm
from reviewapp.pages.components.fields import EnumField


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=200)
    slug = forms.CharField(
        max_length=60,
        required=False,
        label="Short name",
        help_text="In addresses and commands. Made from the name if empty.",
    )


class SettingsForm(EditForm):
    name = forms.CharField(max_length=200)
    main_branch = forms.CharField(
        max_length=200,
        required=False,
        help_text="Only its runs say what is present or gone. Empty: the repository's default branch.",
    )
    retention_days = forms.IntegerField(
        min_value=0,
        max_value=36500,
        label="Keep uploaded source for",
        help_text="Days. The latest stays longer, and any under an undecided finding. 0 keeps none, only its hashes.",
    )
    line_url = forms.RegexField(
        r"^https?://\S*\{path\}\S*$",
        max_length=1000,
        required=False,
        label="Link to a line",
        help_text="Such as https://github.com/OWNER/REPO/blob/{revision}/{path}#L{line}",
        error_messages={"invalid": "It begins with https:// and holds {path}."},
    )


class InviteForm(forms.Form):
    role = EnumField(MemberRole)
    note = forms.CharField(max_length=200, required=False)


class RoleForm(forms.Form):
    username = forms.CharField()
    role = EnumField(MemberRole)
    seen = forms.CharField(required=False)
    remove = forms.BooleanField(required=False)
