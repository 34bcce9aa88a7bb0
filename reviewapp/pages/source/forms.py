from django import forms


class SourceForm(forms.Form):
    source = forms.FileField(help_text="A zip or tar archive. Nothing is scanned: you read it, and file what you find.")
    branch = forms.CharField(required=False, max_length=200, help_text="Empty for the main branch.")
