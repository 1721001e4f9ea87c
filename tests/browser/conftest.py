import os
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import Visitor, serving

expect.set_options(timeout=180_000)


@pytest.fixture(scope="module")
def browser(require):
    path = os.environ.get("WORDBENCH_CHROMIUM") or shutil.which("chromium")
    require(path, "Chromium is not on the PATH: set WORDBENCH_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a new browser profile, and checks afterwards that it met no error."""
    visitors = []

    def open_profile(url):
        visitors.append(Visitor(browser, url))
        return visitors[-1]

    yield open_profile
    for visitor in visitors:
        visitor.page.context.close()
        assert not visitor.foreign_requests


@pytest.fixture
def user(visit, tmp_path):
    """At a new local server."""
    with serving([Path(sys.executable).with_name("wordbench")], tmp_path) as url:
        yield visit(url)
