"""The site in headless Chromium, opened from disk as a user would."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import Folder

MARKUP = "</td><script>document.title='ran'</script><img src=x onerror=alert(1)> \"' a|b ::x &amp;\nnext"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        if "STIPULE_REQUIRE_SERVICES" in os.environ:
            pytest.fail("chromium is not on PATH, and STIPULE_REQUIRE_SERVICES is set")
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*QUIET, "--disable-sync"])


@pytest.fixture(scope="module")
def site(tmp_path_factory, repository):
    project = Folder(tmp_path_factory.mktemp("catalog"))
    for folder in ("schemas", "registry"):
        shutil.copytree(repository.path / folder, project.path / folder)
    field = {"description": f"Đơn Việt \x1b\u202e {'long' * 80}", "enum": [MARKUP]}
    schema = {"description": MARKUP, "type": "object", "properties": {MARKUP: field}, "examples": [{MARKUP: MARKUP}]}
    project.write("schemas/markup_v1.yaml", schema | {"properties": {}})
    project.write("schemas/markup_v2.yaml", schema)
    assert project.run("catalog", "--output", "site", "--title", "<i>Ours</i>").exit_code == 0
    return project.path / "site"


@pytest.fixture
def page(browser, site):
    """Starts on the front page. No test may cause an error in the console, or a request outside the site."""
    page = browser.new_page()
    trouble = []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url.startswith(site.as_uri()) or trouble.append(request.url))
    page.goto((site / "index.html").as_uri())
    yield page
    page.close()
    assert trouble == []


def listed(page):
    return page.locator("#matrix tbody tr:visible td:first-child a").all_inner_texts()


def test_search_finds_fields_values_consumers_and_text_without_accents(page):
    for words, found in {
        "trackingnumber": ["order_view_v1"],
        "ticket AFTER_SALE": ["ticket_classification_v1"],
        "router": ["ticket_classification_v1"],
        "viet long": ["markup_v2"],
        "nothing-like-it": [],
    }.items():
        page.fill("[name=q]", words)
        assert listed(page) == found
    assert page.inner_text("#found") == "No contract matches."


def test_search_works_from_a_contracts_page(page):
    page.click("text=query_order_v1")
    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("file_extension\n")
    page.wait_for_url("**/index.html?q=*")
    assert listed(page) == ["search_file_v1"]


def test_the_matrix_leads_to_what_a_vendor_receives_and_does_not_enforce(page):
    page.click("tr:has-text('ticket_classification_v2') [data-label=anthropic] a")
    page.click(":target summary")
    assert "maxLength" in page.inner_text(":target ul")
    assert '"needManualReview"' in page.inner_text(":target pre")
    assert '"maxLength":' not in page.inner_text(":target pre")
    assert '"category": "AFTER_SALE"' in page.inner_text("#changes")
    page.click("#changes h3 a")
    assert "/category, /priority" in page.inner_text("#consumers")


def test_markup_stays_text(page):
    assert MARKUP in page.text_content("#matrix")
    assert page.locator("body script, body img, body i").count() == 0
    page.click("text=markup_v2")
    assert page.inner_text("main > .text") == MARKUP
    assert r"\u001b\u202e" in page.inner_text("#fields")
    assert page.locator("body script, body img, body i").count() == 0
    assert page.title() == "markup_v2 · <i>Ours</i>"


def test_no_page_is_wider_than_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 740})
    for file in site.rglob("*.html"):
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360, file.name


def test_dark_mode_follows_the_system(page):
    def lightness(part):
        return page.evaluate(f"Number(getComputedStyle(document.body).{part}.match(/\\d+/)[0])")

    assert lightness("backgroundColor") > 200 > 50 > lightness("color")
    page.emulate_media(color_scheme="dark")
    assert lightness("color") > 200 > 50 > lightness("backgroundColor")
