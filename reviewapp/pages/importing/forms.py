from django import forms


class ImportForm(forms.Form):
    report = forms.FileField(
        allow_empty_file=True, help_text="SARIF, a Proofdesk run file, a harness's JSON, or a CSV."
    )
    source = forms.FileField(
        required=False,
        label="Source (recommended)",
        help_text="A zip or tar archive of what was scanned. Without it no quote can be checked.",
    )
    scope = forms.CharField(required=False, max_length=200, help_text="Names the part that was scanned. Usually empty.")
    branch = forms.CharField(required=False, max_length=200, help_text="Empty for the main branch.")
    full = forms.BooleanField(required=False, label="The scan examined every file with every rule")
