"""What the vendor's page shows."""

from django import forms
from django.utils.functional import cached_property

from findings.access import assignable_usernames
from findings.ledger.event_data import VendorData
from findings.models import Event, Unknown
from findings.models.advisories import Disclosure, disclosure_of
from findings.models.runtime import ProbeSet
from findings.publishing.editable_disclosure import EditableDisclosure
from findings.unknowns.artifacts import Artifact
from findings.vendors.actions.retest import tests_to_repeat
from findings.vendors.actions.set_vendor import vendor_shown
from findings.vendors.letter import covering_letter
from findings.vendors.package import archive_name, contents_digest, offered_artifacts, published_probes
from findings.vendors.report import VendorReport
from findings.vendors.stages import stages_of
from findings.vocabulary import Action
from reviewapp.pages.vendors.forms import PrepareForm, ReplyForm, RetestForm, SentForm, VendorForm


class VendorPage:
    def __init__(self, report: VendorReport, refused: forms.Form | None = None) -> None:
        self.report, self.refused = report, refused

    @cached_property
    def stage(self) -> str:
        stages = stages_of(self.report.project.publications.filter(number=self.report.number))
        return "".join(each.label for each in stages.values())

    @property
    def recorded(self) -> Disclosure:
        return disclosure_of(self.report.finding)

    @cached_property
    def unpublished(self) -> str:
        return EditableDisclosure(self.report.finding).unpublished_words

    @cached_property
    def prepared(self) -> VendorData | None:
        return next(map(VendorData.of, reversed(self.report.packages)), None)

    @property
    def archive_name(self) -> str:
        return archive_name(self.report)

    @cached_property
    def probes(self) -> list[ProbeSet]:
        return published_probes(self.report)

    @cached_property
    def letter(self) -> str:
        """Empty unless the prepared archive is up to date."""
        if not self.prepared or self.prepared.contents != contents_digest(self.report, self.probes):
            return ""
        return covering_letter(self.report, self.prepared, with_probes=bool(self.probes))

    @cached_property
    def artifacts(self) -> list[tuple[Unknown, Artifact]]:
        return list(offered_artifacts(self.report).values())

    @cached_property
    def tests_to_repeat(self) -> list[Unknown]:
        return tests_to_repeat(self.report)

    @cached_property
    def open_retests(self) -> list[Unknown]:
        return [each for each in self.report.open_unknowns if each.fix_version]

    @property
    def events(self) -> list[Event]:
        return self.report.effective(Action.VENDOR, Action.RETEST, Action.DISCLOSURE)

    @cached_property
    def forms(self) -> dict[str, forms.Form]:
        """By name. One that was refused stands in place of its blank one."""
        sending = {"to": self.report.vendor.contact, "digest": self.prepared and self.prepared.digest}
        testers = (each.assignee.username for each in self.tests_to_repeat if each.assignee)
        retesting = {"fix_version": self.recorded.fixed_in, "assignee": next(testers, "")}
        blank = {
            "vendor": VendorForm(current=vendor_shown(self.report)),
            "prepare": PrepareForm(),
            "sent": SentForm(initial=sending),
            "reply": ReplyForm(),
            "retest": RetestForm(initial=retesting),
        }
        shown = {name: self.refused if isinstance(self.refused, type(form)) else form for name, form in blank.items()}
        for name, form in shown.items():
            form.auto_id = f"{name}_%s"
        names = assignable_usernames(self.report.project)
        shown["retest"].fields["assignee"].widget.choices = [("", "Nobody yet"), *zip(names, names, strict=True)]
        return shown
