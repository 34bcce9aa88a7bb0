"""From an upload to a publication, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.browser import serious_faults

pytestmark = pytest.mark.browser


def test_smoke(browse, desk):
    demo = desk.load_demo()
    page = browse("reviewer", "/p/shop/")
    expect(page.locator(".case")).to_be_visible()
    desk.reject(demo["D4"])
    publication = desk.publish(demo["D1"])
    for path in ("/p/shop/", f"/p/shop/publications/{publication.number}/", "/p/shop/approvals/"):
        assert page.goto(path).status == 200
        assert serious_faults(page) == {}
