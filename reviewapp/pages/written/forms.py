from django import forms

from findings.errors import Refused
from findings.vocabulary import Action
from findings.written.actions.relabel import relabel
from reviewapp.pages.components.fields import EnumField
from reviewapp.pages.triage.forms.decisions import DecisionForm
from verifier import limits
from verifier.readers import loose
from verifier.readers.account import Account
from verifier.readers.document import is_prose_name
from verifier.readers.unpacking import open_bytes
from verifier.readers.written import read_pasted, text_of
from verifier.report import Report
from verifier.text import storable
from verifier.vocabulary import BlockKind

_PASTED = "pasted text"


class RelabelForm(DecisionForm):
    action, act = Action.RELABEL, relabel
    line = forms.IntegerField()
    kind = EnumField(BlockKind)


class NewReportForm(forms.Form):
    text = forms.Field(
        required=False,
        label="The report",
        widget=forms.Textarea({"rows": 12, "class": "report-text", "autofocus": True, "data-drop": "file"}),
        help_text="Paste Markdown, plain text or a whole mail, or drop a file here.",
    )
    file = forms.FileField(
        required=False, allow_empty_file=True, label="Or a file", help_text="Named .md, .txt or .eml."
    )
    reporter = forms.CharField(
        required=False, max_length=100, help_text="Leave it empty to take the name from the report."
    )

    @property
    def origin(self) -> str:
        """The file that the text came from, at an earlier step."""
        return loose.name(storable(str(self.data.get("origin", ""))))

    def read(self, account: Account) -> Report:
        """A file's text takes the place of what was typed, so that the next step needs no second upload."""
        text, origin = self.cleaned_data["text"] or "", self.origin
        if file := self.cleaned_data["file"]:
            origin = loose.name(storable(file.name))
            opened = open_bytes(origin, file.read(limits.WRITTEN_FILE_BYTES + 1))
            if opened.is_folder or not is_prose_name(origin):
                raise Refused(
                    f"{origin} is not named .md, .txt or .eml. Send an archive or a scanner's report under Import."
                )
            text = storable(text_of(opened.documents[0], account))
            self.data = {**{name: self.data.get(name, "") for name in self.fields}, "text": text, "origin": origin}
        if not text.strip():
            raise Refused(f"{origin} is empty." if file else "Paste the report, or choose its file.")
        return read_pasted(text, origin or _PASTED, loose.line(storable(self.cleaned_data["reporter"])))
