from typing import Any

from django import forms

from findings.projects.actions.tokens import MAX_DAYS, NAME_LENGTH


class TokenForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH, help_text="What will use it, such as “GitHub Actions”.")
    rights = forms.ChoiceField(
        label="It can",
        choices=[("import", "Import only: enough for CI"), ("read", "Read only"), ("both", "Read and import")],
    )
    days = forms.IntegerField(
        required=False,
        initial=365,
        min_value=1,
        max_value=MAX_DAYS,
        label="Expires after",
        help_text="Days. Empty: never.",
    )

    def arguments(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        rights = given.pop("rights")
        return given | {"can_read": rights != "import", "can_import": rights != "read"}
