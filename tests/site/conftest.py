import os
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.site import sites
from tools.site.browser import PATIENCE, find_chromium
from tools.site.build import Site


def pytest_itemcollected(item):
    """What needs a browser or the second site runs in `make test-slow`."""
    if {"browser", "instructors_copy"} & set(item.fixturenames):
        item.add_marker("browsers")


@pytest.fixture(scope="session")
def built():
    folder = sites.built_once(sites.course)
    return Site(folder / "html", (folder / "warnings.txt").read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def site(built):
    return built.html


@pytest.fixture(scope="session")
def live(site):
    """The site under two paths of a plain server, html/ and other/: (address, folder)."""
    with sites.serving(site.parent) as address:
        yield f"{address}html/", site


@pytest.fixture(scope="session")
def instructors_copy():
    """The folder of a site with assignments and no solutions. The pages are in its html/."""
    return sites.built_once(sites.instructors_copy)


@pytest.fixture(scope="module")
def browser():
    chromium = find_chromium()
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, timeout=PATIENCE)


@pytest.fixture
def visit(browser, live):
    """Opens pages in one profile. A script error or an outside request fails the test."""
    context = browser.new_context(viewport={"width": 390, "height": 800})
    context.set_default_timeout(PATIENCE)
    faults, origin = [], live[0].removesuffix("html/")
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda r: r.url.startswith(origin) or faults.append(r.url))

    def visit(path="exercises/01_evaluation.html", before=""):
        page = context.new_page()
        page.add_init_script(before)
        page.goto(live[0] + path)
        return page

    yield visit
    context.close()
    assert faults == []


@pytest.fixture
def axe():
    """Lists the serious faults that axe-core finds in part of a page."""

    def faults(page, context=None, **options):
        # A page opened from disk cannot fetch its stylesheets again, as preloading would.
        found = Axe().run(
            page, context, {"resultTypes": ["violations"], "preload": False, **options}
        )
        return [
            (violation["id"], violation["nodes"][0]["html"])
            for violation in found.response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]

    return faults


@pytest.fixture
def phone(browser):
    """A 390 px tab, which fails its test on a script error or a missing or outside request."""
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.set_default_timeout(PATIENCE)
    faults = []

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(re.compile("^https?:"), refuse)
    page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    page.on(
        "requestfailed", lambda r: r.is_navigation_request() or faults.append(f"failed: {r.url}")
    )
    yield page
    page.close()
    assert faults == []
