"""People at their browsers. They send only forms that a page gave them, however long ago that was."""

from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import urlencode, urljoin, urlsplit

import lxml.html
from django.core.files import File
from django.test import Client
from django.urls import resolve
from django.utils.functional import cached_property


@dataclass(eq=False)
class Form:
    """As it stood in the page, with what the person has typed into it."""

    person: "Person"
    address: str
    values: dict
    page_text: str
    element: lxml.html.FormElement
    words: dict = field(default_factory=dict)  # The traceable word in each text field.

    @property
    def action(self):
        return self.address.rstrip("/").rpartition("/")[2]

    @cached_property
    def route(self):
        """Its `url_name`, and the ids in its address as `kwargs`."""
        return resolve(urlsplit(self.address).path)

    def offered(self, name):
        """The values that the page offers for a list, a group of radio buttons or checkboxes, or a named button."""
        fields = self.element.xpath(".//*[@name=$name][not(@disabled)]", name=name)
        if fields and fields[0].tag == "select":
            return fields[0].value_options
        return [each.get("value", "on") for each in fields]

    def press(self, formaction):
        """Chooses a button that sends the form elsewhere."""
        self.address = formaction
        vars(self).pop("route", None)

    def send(self):
        """Encoded as a browser does it."""
        if not (files := [each for each in self.values.values() if isinstance(each, File)]):
            body = urlencode(self.values, doseq=True)
            return self.person.client.post(self.address, body, "application/x-www-form-urlencoded")
        for file in files:
            file.seek(0)
        return self.person.client.post(self.address, self.values)


class Person:
    def __init__(self, user):
        self.user, self.client = user, Client()
        self.client.force_login(user)

    def __repr__(self):
        return self.user.username

    def stay_signed_in(self):
        if not self.client.session.get("_auth_user_id"):
            self.client.force_login(self.user)

    def forms(self, address):
        """The forms of that page which post, but not the one that signs out."""
        response = self.client.get(address)
        assert response.status_code in (200, 403, 404), response.status_code
        return self.forms_in(response, address)

    def forms_in(self, response, address):
        page = lxml.html.fromstring(response.text)
        text = " ".join(page.text_content().split())
        forms = [
            Form(self, urljoin(address, form.action or ""), _values(form), text, form)
            for form in page.forms
            if form.method == "POST" and not form.xpath(".//fieldset[@disabled]")
        ]
        return [form for form in forms if form.action != "logout"]


def _values(form):
    """Also the empty fields, so that a test can see which there are to fill in."""
    named = {each.name: "" for each in form.inputs if each.name and each.get("type") not in ("checkbox", "file")}
    filled = defaultdict(list)
    for name, value in form.form_values():
        filled[name].append(value.removeprefix("\n"))  # As a browser reads a textarea.
    return named | {name: values if len(values) > 1 else values[0] for name, values in filled.items()}


def shown(client, page, nth=0):
    """The hidden field by which the page's nth such form says what it showed, for a test that posts by hand."""
    field = lxml.html.fromstring(client.get(page).text).xpath("//input[@name='shown']")[nth]
    return {"shown": field.value}


def seen(unknown):
    """What a form of the unknown's page says that it showed, as it is now."""
    unknown.refresh_from_db()
    return {"seen": unknown.digest}


def ticked(*unknowns):
    return [f"{each.pk}:{seen(each)['seen']}" for each in unknowns]
