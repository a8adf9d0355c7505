"""Chromium for tests, with pages that may neither leave this machine nor log an error."""

import os
import shutil
import threading
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support.paths import ROOT

AXE = ROOT / "node_modules/axe-core/axe.min.js"
#: A name for this machine that browsers do not take for a secure origin, as they do 127.0.0.1.
PLAIN_HOST = "course.test"
_LOCAL = (None, "127.0.0.1", "localhost", PLAIN_HOST)


def unavailable(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def _chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    return path or unavailable("Browser tests need chromium on PATH (on Debian: apt install chromium).")


@pytest.fixture(scope="session")
def browser(_chromium):
    from playwright.sync_api import sync_playwright

    # No other name resolves, so a stray request is noted below and goes nowhere.
    rules = f"MAP {PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=_chromium, args=["--no-proxy-server", f"--host-resolver-rules={rules}"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Opens a page in a fresh profile, with any of Playwright's context options.

    A test that provokes a console error, such as an HTTP 403, adds a part of its text to `page.expected_errors`.
    """
    opened = []

    def open_page(**options):
        context = browser.new_context(**options)
        context.set_default_timeout(15_000)
        page, requests, errors = context.new_page(), [], []
        page.expected_errors = []
        context.on("request", lambda request: requests.append(request.url))
        context.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        opened.append((page, requests, errors))
        return page

    yield open_page
    for page, _, _ in opened:
        page.context.close()
    for page, requests, errors in opened:
        assert [url for url in requests if urlsplit(url).hostname not in _LOCAL] == [], "outside requests"
        assert [text for text in errors if not any(part in text for part in page.expected_errors)] == []


@pytest.fixture
def page(new_page):
    return new_page()


@cache
def _axe_source():
    if not AXE.is_file():
        unavailable("Accessibility tests need axe-core: run `npm install --no-package-lock`.")
    return AXE.read_text(encoding="utf-8")


def axe(page):
    """Asserts that axe-core finds no violation on the page as it stands, in light and in dark."""
    for frame in page.frames:
        if not frame.evaluate("'axe' in window"):
            frame.evaluate(_axe_source())
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.evaluate("new Promise(requestAnimationFrame)")
        violations = page.evaluate("axe.run({resultTypes: ['violations']}).then((result) => result.violations)")
        found = [f"{v['id']}: {node['html']:.200} {node['failureSummary']}" for v in violations for node in v["nodes"]]
        assert not found, f"In {scheme}:\n" + "\n".join(found)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def serving(handler):
    """The address of an HTTP server on a free port. `handler` is a handler class, or a folder to serve."""
    if isinstance(handler, Path):
        handler = partial(QuietHandler, directory=handler)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
