"""Fixtures for tests in a real Chromium, against a live server on loopback."""

import os
import shutil
from collections import defaultdict

import pytest
from django.db import connections

_QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Each new window would load its address bar's menus as pages, which costs more than most tests do.
_SLOW = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup"
# The switch replaces Playwright's own, so it repeats the features that call other hosts or change how pages load.
_UNWANTED = (
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,PaintHolding"
)
_RUN_AXE = 'axe.run({resultTypes: ["violations"], preload: false}).then(results => results.violations)'


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("PROOFDESK_TEST_BROWSER", ""), "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium is on PATH or in PROOFDESK_TEST_BROWSER")
    # While Playwright's event loop runs, Django keeps another connection for this thread. Only one may stay open.
    connections.close_all()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=[*_QUIET, f"--disable-features={_SLOW},{_UNWANTED}"]
        )
        yield browser
        browser.close()
        connections.close_all()


@pytest.fixture
def browse(chromium, live_server, transactional_db, signed_in):
    """`browse("reviewer", "/p/shop/")` is a Playwright page. A script error or a policy breach fails the test."""
    contexts, faults = [], []

    def page_for(name, path="/", **options):
        context = chromium.new_context(
            base_url=live_server.url, **{"viewport": {"width": 1366, "height": 768}} | options
        )
        contexts.append(context)
        context.set_default_timeout(20_000)
        if name:
            session = signed_in(name).cookies["sessionid"].value
            context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.goto(path)
        return page

    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    yield page_for
    for context in contexts:
        context.close()
    assert faults == []


def serious_faults(page):
    """What axe finds on the page as it stands, in light and in dark."""
    from axe_playwright_python.sync_playwright import Axe

    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    faults = defaultdict(list)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        for violation in page.evaluate(_RUN_AXE):
            if violation["impact"] in ("serious", "critical"):
                faults[scheme, violation["id"]] += [node["html"][:120] for node in violation["nodes"][:4]]
    page.emulate_media(color_scheme="light")
    return dict(faults)
