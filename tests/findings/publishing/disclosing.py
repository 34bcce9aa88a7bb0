"""Short ways to change a disclosure, as somebody who has just opened its form."""

from datetime import timedelta

from django.utils import timezone

from findings.models import Finding
from findings.publishing.actions.disclose import disclose, set_embargo
from findings.publishing.editable_disclosure import EditableDisclosure
from reviewapp.pages.publishing.forms import DisclosureForm, EmbargoForm


def days_ahead(days):
    return timezone.localdate() + timedelta(days=days)


def _current(finding):
    return EditableDisclosure(Finding.objects.get(pk=finding.pk))


def record_disclosure(desk, finding, by="reviewer", **changes):
    form = DisclosureForm(current=_current(finding).dates_shown)
    values = {field.name: field.initial for field in form.visible_fields()}
    return disclose(finding.pk, by=getattr(desk.cast, by), **values | {"seen": form.shown} | changes)


def embargo(desk, finding, until, by="approver", **changes):
    seen = EmbargoForm(current=_current(finding).embargo_shown).shown
    return set_embargo(finding.pk, by=getattr(desk.cast, by), until=until, **{"seen": seen} | changes)
