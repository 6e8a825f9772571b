import shutil

import pytest
from driver import Site
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser():
    names = ["chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "install Chromium; scripts/setup tries to"
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*quiet, "--no-proxy-server"])


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    yield site
    site.stop()


@pytest.fixture
def new_page(browser):
    """Opens pages, each with cookies of its own. None may fail in its script or reach elsewhere."""
    contexts, faults = [], []

    def watch(page):
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))

    def new_page(**options):
        usual = {"viewport": {"width": 1200, "height": 800}, "timezone_id": "UTC"}
        contexts.append(browser.new_context(**usual | options))
        contexts[-1].set_default_timeout(60_000)
        contexts[-1].on("page", watch)
        return contexts[-1].new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def enter(site, new_page):
    """Starts the server, and follows the link that it prints."""

    def enter(**options):
        site.serve()
        page = new_page(**options)
        page.goto(site.link)
        return page

    return enter


@pytest.fixture
def page(enter):
    return enter()
