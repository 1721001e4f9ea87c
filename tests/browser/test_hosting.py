"""A hosted server: signing in through an OpenID provider, refusals, and resuming."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import fixtures
from tests.browser.driver import serving
from tests.browser.provider import openid_provider
from tests.ports import free_port

pytestmark = pytest.mark.browser

APP = [sys.executable, "-m", "streamlit", "run", Path(__file__).parents[2] / "app.py"]
SECRETS = """
[auth]
redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
cookie_secret = "a secret for this test, and long enough to sign with"
client_id = "wordbench"
client_secret = "any"
server_metadata_url = "{provider}/.well-known/openid-configuration"
"""


@pytest.fixture
def with_sign_in(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    with openid_provider() as provider:
        secrets = SECRETS.format(port=(port := free_port()), provider=provider)
        (tmp_path / ".streamlit/secrets.toml").write_text(secrets)
        yield lambda: serving(APP, tmp_path, port=port)


def sign_in(user, subject):
    user.button("Sign in").click()
    user.page.get_by_label("Name").fill(subject)
    user.button("Allow").click()
    user.see("Sign out")
    user.foreign_requests[:] = [url for url in user.foreign_requests if "/authorize?" not in url]


def test_a_workspace_follows_a_person_from_one_browser_to_another(with_sign_in, visit):
    with with_sign_in() as url:
        first, second, other = visit(url), visit(url), visit(url)
        for user, subject in ((first, "one"), (second, "one"), (other, "two")):
            user.open()
            sign_in(user, subject)
        first.train_on_sample("classify", "tickets")
        first.finish()
        link = first.page.url.removeprefix(f"{url}/")
        second.open(link)
        second.see("texts that it had not seen")
        other.open(link)
        other.see("not in your workspace")
        first.open()
        first.button("Sign out").click()
        expect(first.button("Sign in")).to_be_visible()
        first.open(link)
        first.see("not in your workspace")


def test_a_server_can_require_a_sign_in(with_sign_in, visit, monkeypatch):
    monkeypatch.setenv("WORDBENCH_REQUIRE_SIGN_IN", "true")
    with with_sign_in() as url:
        user = visit(url)
        user.open("classify")
        expect(user.button("Sign in")).to_be_visible()
        expect(user.page.locator("input[type=file]")).to_have_count(0)
        sign_in(user, "one")
        user.see("Sort a support ticket")


def test_a_run_is_refused_with_a_remedy_and_survives_its_server(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("WORDBENCH_MAX_VOCABULARY", "20")
    port = free_port()
    with serving(APP, tmp_path, port=port) as url:
        user = visit(url)
        user.open("vectors")
        user.upload(fixtures.corpus_file(tmp_path))
        user.see("passes this host's limit of 20. Set “Minimum count” to")
        user.train_on_sample("tag", "titles")
        user.see("Results here are temporary")  # The baseline has finished, and the network not.
    with serving(APP, tmp_path, port=port):
        user.open("tag")
        user.see("Wordbench was stopped before the job had finished")
        user.click("Resume")
        user.finish()
        model = user.page.get_by_role("combobox", name="Model")
        expect(model).to_have_value("BiLSTM with a CRF (best)")
