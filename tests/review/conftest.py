import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium
from tests import needs

PATIENCE_MS = 120_000  # only a failing test waits this long, however busy the machine


@pytest.fixture(scope="module")
def browser():
    with chromium(needs.program("chromium")) as launched:
        yield launched


@pytest.fixture
def page(browser):
    """Fails the test on a script error, or on anything that the content security policy blocks."""
    problems = []
    expect.set_options(timeout=PATIENCE_MS)
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(PATIENCE_MS)
        opened = context.new_page()
        opened.on("pageerror", problems.append)
        opened.on("console", lambda message: "Security Policy" in message.text and problems.append(message.text))
        yield opened
    assert problems == []
