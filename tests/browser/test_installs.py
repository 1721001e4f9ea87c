"""The ways to install Wordbench, each into a new environment."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import fixtures
from tests.browser.driver import serving

pytestmark = [pytest.mark.browser, pytest.mark.download]

ROOT = Path(__file__).parents[2]


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working tree as it stands."""
    folder = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@test.invalid",
        "commit",
        "-m.",
        cwd=folder,
    )
    return folder


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """The programs of a new environment that has only requirements.txt."""
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--no-compile", "-r", ROOT / "requirements.txt")
    yield folder / "bin"
    shutil.rmtree(folder)


def test_requirements_alone_serve_two_browsers_their_own_runs(environment, clone, visit, tmp_path):
    with serving([environment / "streamlit", "run", "app.py"], tmp_path, cwd=clone) as url:
        first, second = visit(url), visit(url)
        for visitor, sample in ((first, ("vectors", "wikipedia")), (second, ("match", "shop"))):
            visitor.train_on_sample(*sample)
            visitor.finish()
        link = first.page.url.removeprefix(f"{url}/")
        first.open(link)
        first.see("Take away")
        second.open(link)
        second.see("not in your workspace")
        for visitor, name in ((first, "Wikipedia articles"), (second, "A shop and its supplier")):
            visitor.open("runs")
            visitor.see(name)
            expect(visitor.page.get_by_role("button", name="Open", exact=True)).to_have_count(1)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_wordbench_works_from_another_folder(
    source, environment, clone, visit, tmp_path, monkeypatch
):
    monkeypatch.setenv("WORDBENCH_CACHE", str(tmp_path / "cache"))  # With no sample in it yet.
    target = f"git+{clone.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", clone)
        (target,) = (tmp_path / "dist").glob("*.whl")
    run(environment / "pip", "install", target)
    try:
        (tmp_path / "core").mkdir()  # A user's own folder of that name must not get in the way.
        (tmp_path / "core/__init__.py").write_text("raise SystemExit('the wrong core')")
        wordbench = environment / "wordbench"
        run(wordbench, "vectors", fixtures.corpus_file(tmp_path), "--out", "run", cwd=tmp_path)
        run(wordbench, "export", "run", "--to", "report.html", cwd=tmp_path)
        assert len(run(wordbench, "ask", "run", "apple", cwd=tmp_path).splitlines()) == 10
        with serving([wordbench], tmp_path) as url:
            user = visit(url)
            user.open()
            user.see("Your text never leaves this computer")
            expect(user.button("Train on “Support tickets”")).to_have_css(
                "background-color", "rgb(0, 103, 163)"
            )
            user.click("Train on “Support tickets”")
            user.see("Three models choose a team")
            user.open("classify?run=sample-tickets&view=Map")
            user.wait_for_map()
    finally:
        run(environment / "pip", "uninstall", "-y", "wordbench")
