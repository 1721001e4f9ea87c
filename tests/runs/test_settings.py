"""A host's settings, however they are given, and what the install says of a platform."""

import os
import platform
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from core.config import config
from core.errors import InputError
from tests import fixtures

ROOT = Path(__file__).parents[2]


@pytest.fixture
def with_secrets(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ, WORDBENCH_HOSTED="true"))

    def home_page(secrets):
        app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        app.secrets.update(secrets)
        assert not app.run().exception
        return app

    return home_page


@pytest.mark.parametrize(
    "secrets",
    [
        {"WORDBENCH_REQUIRE_SIGN_IN": True},
        {"WORDBENCH_REQUIRE_SIGN_IN": 1},
        {"wordbench_require_sign_in": "yes"},
        {"other": {"WORDBENCH_REQUIRE_SIGN_IN": True}},
        {"wordbench": {"require_sign_in": True}},
        {"WORDBENCH_REQUIRE_SIGN_IN": True, "WORDBENCH_HOSTED": False},
    ],
)
def test_a_sign_in_is_required_however_the_secrets_say_so(secrets, with_secrets):
    app = with_secrets(secrets)
    assert not app.button
    assert "requires a sign-in" in app.error[0].value


def test_false_and_numbers_in_the_secrets_are_honoured(with_secrets):
    app = with_secrets({"WORDBENCH_TEMPORARY": False, "WORDBENCH_MAX_ROWS": 2e4})
    assert app.button
    assert (config().temporary, config().max_rows) == (False, 20_000)


@pytest.mark.parametrize(
    "secrets",
    [
        {"WORDBENCH_REQUIRE_SIGN_IN": "ture"},
        {"WORDBENCH_REQUIRE_SIGN_IN": [True]},
        {"WORDBENCH_REQUIRE_LOGIN": True},
        {"WORDBENCH_MAX_ROWS": True},
    ],
)
def test_a_secret_that_cannot_be_read_leaves_only_its_refusal(secrets, with_secrets):
    app = with_secrets(secrets)
    assert not app.button
    assert next(iter(secrets)) in app.error[0].value.replace("\\", "")


@pytest.mark.parametrize("command", [["classify", "FILE", "--out", "new/run"], ["--no-browser"]])
def test_an_unreadable_setting_is_one_line_and_leaves_no_folder(command, tmp_path):
    file = str(fixtures.labelled_file(tmp_path))
    done = subprocess.run(
        [sys.executable, "-m", "core", *(word.replace("FILE", file) for word in command)],
        env=os.environ | {"WORDBENCH_MAX_ROWS": "20,000", "STREAMLIT_SERVER_PORT": "0"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert line.startswith("WORDBENCH_MAX_ROWS=20,000: it should be a valid integer")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("name", "value"),
    [("MAX_ROWS", "0"), ("KEEP_DAYS", "inf"), ("MAX_JOB_MB", "2GB"), ("REQUIRE_SIGNIN", "true")],
)
def test_other_unreadable_settings_are_refused_by_name(name, value, monkeypatch):
    monkeypatch.setenv("WORDBENCH_PORT", "tcp://set-by-kubernetes")
    assert config()
    monkeypatch.setenv(f"WORDBENCH_{name}", value)
    with pytest.raises(InputError, match=f"^WORDBENCH_{name}"):
        config()


@pytest.mark.parametrize(
    ("system", "machine", "version", "said"),
    [
        ("Darwin", "x86_64", "14.1", "Intel Macs"),
        ("Darwin", "arm64", "13.6", "macOS 14"),
        ("Darwin", "arm64", "26.0", None),
        ("Windows", "ARM64", "win-arm64", "Windows on ARM"),
        ("Windows", "AMD64", "win-amd64", None),
        ("Linux", "aarch64", "", "openTSNE"),
        ("Linux", "x86_64", "", None),
    ],
)
def test_the_install_says_what_a_platform_lacks(system, machine, version, said, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(platform, "mac_ver", lambda: (version,))
    monkeypatch.setattr(sysconfig, "get_platform", lambda: version)
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(SystemExit, match=said or "^0$"):
        runpy.run_path(ROOT / "deploy/check_platform.py", run_name="__main__")
