"""Opens the public pages, as an owner who has just looked at what would open."""

from tests.support.forms import Person


def opening_form(owner, slug="shop"):
    address = f"/p/{slug}/settings/public/"
    form = next(each for each in Person(owner).forms(address) if each.action == "public")
    form.values["public"] = "1"
    return form


def open_pages(owner, slug="shop"):
    return opening_form(owner, slug).send()
