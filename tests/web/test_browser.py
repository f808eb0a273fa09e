"""The pages in Chromium, on the packaged examples."""

import shutil

import pytest

from phrasemill.cli.demo import EXAMPLES
from tests.support.commands import Commands
from tests.support.documents import BEES
from tests.support.needs import missing, needs_module
from tests.web.sites import serving

SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 900}},
    "dark phone": {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"},
}


@pytest.fixture(scope="module")
def browser():
    needs_module("playwright")
    needs_module("axe_playwright_python")
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    index = ("--index", folder / "examples.db")
    Commands()("ingest", EXAMPLES, *index, "--jobs", 1)
    with serving(folder, *index) as started:
        yield started


@pytest.fixture
def open_page(browser, site):
    """No page may log an error, or load anything from elsewhere."""
    complaints, pages = [], []

    def opened(**options):
        pages.append(page := browser.new_page(base_url=site.url, **options))
        page.on("console", lambda message: message.type == "error" and complaints.append(message))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda sent: sent.url.startswith(site.url) or complaints.append(sent))
        page.goto("/")
        return page

    yield opened
    for page in pages:
        page.close()
    assert complaints == []


def follow(page, link):
    with page.expect_navigation():
        link.click()


def total(page):
    return int(page.locator("h1").inner_text().split()[0])


def assert_usable(page):
    from axe_playwright_python.sync_playwright import Axe

    violations = Axe().run(page).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def narrow(page, key):
    """Follows a facet, and checks that its count was true."""
    link = page.locator("#facets .pick").filter(has=page.get_by_text(key, exact=True))
    promised = int(link.locator(".count").inner_text().split()[0])
    follow(page, link)
    assert total(page) == promised


def keys(page):
    return page.locator("#facets .pick > :first-child").all_inner_texts()


@pytest.mark.parametrize("screen", SCREENS)
def test_a_readers_visit(open_page, screen):
    page = open_page(**SCREENS[screen])
    assert total(page) == 60
    assert_usable(page)

    page.get_by_label("Search the collection").fill("the")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    narrow(page, keys(page)[0])
    narrow(page, keys(page)[0])
    narrowed, before = page.url, total(page)
    assert narrowed.count("facet=") == 2 and before > 1
    follow(page, page.get_by_label(f"Exclude {keys(page)[-1]}", exact=True))
    assert 0 < total(page) < before
    assert_usable(page)

    page.go_back()
    assert (page.url, total(page)) == (narrowed, before)
    follow(page, page.locator(".chosen a").first)
    assert page.url.count("facet=") == 1 and total(page) > before

    follow(page, page.get_by_role("link", name="Clear all"))
    tag = page.locator(".cloud a:visible").first
    key = tag.inner_text()
    follow(page, tag)
    assert key in page.locator(".chosen").inner_text()
    follow(page, page.locator(".hits h2 a").first)
    assert key in page.locator(".scores a").all_inner_texts()
    assert page.locator("article mark").count() and page.locator(".related a").count()
    assert_usable(page)


@pytest.mark.parametrize("screen", SCREENS)
def test_the_other_pages_are_usable(open_page, screen):
    page = open_page(**SCREENS[screen])
    for path in (
        "/cloud?q=water",
        "/keyphrases",
        "/values?field=year",
        "/status",
        "/docs",
        "/?q=zz",
    ):
        page.goto(path)
        assert_usable(page)
    page.goto("/try")
    page.get_by_label("Text").fill(BEES["text"])
    follow(page, page.get_by_role("button", name="Find keyphrases"))
    assert page.locator("#results .scores").count() == 2
    assert_usable(page)


def test_type_ahead_by_keyboard(open_page):
    page = open_page()
    page.get_by_label("Find a keyphrase").press_sequentially("turb")
    page.get_by_text("shown.").wait_for(state="attached")
    page.wait_for_selector("#facets li:first-child:has-text('turb')")
    key = keys(page)[0]
    with page.expect_navigation():
        for press in ("Tab", "Tab", "Enter"):
            page.keyboard.press(press)
    assert key in page.locator(".chosen").inner_text()


def test_all_of_it_works_without_javascript(open_page):
    page = open_page(java_script_enabled=False)
    page.get_by_label("Find a keyphrase").fill("turb")
    follow(page, page.get_by_role("button", name="Find"))
    assert keys(page) and all("turb" in key for key in keys(page))
    narrow(page, keys(page)[0])
