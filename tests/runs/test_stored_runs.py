import io
import json
import shutil
import zipfile

import pytest

import core
from core.errors import InputError
from core.runs.workspace import Workspace
from core.tasks.catalogue import TASKS
from tests import fixtures

ARRAYS = "skipgram/arrays.safetensors"


@pytest.fixture
def members(runs, tmp_path):
    runs["vectors"].export(tmp_path / "run.zip")
    with zipfile.ZipFile(tmp_path / "run.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def with_manifest(members, **changes):
    manifest = json.loads(members["manifest.json"]) | changes
    return members | {"manifest.json": json.dumps(manifest).encode()}


@pytest.mark.parametrize("task", TASKS)
def test_a_run_answers_alike_after_download_and_upload(runs, task, tmp_path):
    runs[task].export(tmp_path / "run.zip")
    workspace = Workspace.local()
    copy = workspace.run(workspace.import_run("run.zip", (tmp_path / "run.zip").read_bytes()))
    assert list(copy.results().ask("hammer").rows) == runs[task].ask("hammer") != []
    suffixes = {path.suffix for path in copy.folder.rglob("*") if path.is_file()}
    assert suffixes - {".jsonl"} == {".json", ".safetensors", ".parquet"}


def test_a_run_that_was_zipped_again_inside_a_folder_opens(members):
    data = zipped({f"my run/{name}": content for name, content in members.items()})
    assert (
        Workspace.local()
        .run(Workspace.local().import_run("again.zip", data))
        .results()
        .ask("saw")
        .rows
    )


DAMAGE = {
    "cut short": lambda m: m | {ARRAYS: m[ARRAYS][:-4]},
    "missing": lambda m: {name: data for name, data in m.items() if name != ARRAYS},
    "damaged": lambda m: m | {"manifest.json": m["manifest.json"][:100]},
    "later version": lambda m: with_manifest(m, format=2),
    "model “os:system”": lambda m: with_manifest(m, models=["os:system"]),
    "leaves its folder": lambda m: with_manifest(m, files={"../../escape": 1}),
    "not a run": lambda m: {ARRAYS: m[ARRAYS]},
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_bad_run_is_refused_by_name_stored_or_uploaded(members, cause, tmp_path):
    data = zipped(DAMAGE[cause](members))
    with pytest.raises(InputError, match=rf"bad\.zip: .*{cause}"):
        Workspace.local().import_run("bad.zip", data)
    assert not list(Workspace.local().folder.glob("runs/*"))
    zipfile.ZipFile(io.BytesIO(data)).extractall(tmp_path / "stored")
    with pytest.raises(InputError, match=f"stored: .*{cause}"):
        core.open_run(tmp_path / "stored")


@pytest.mark.parametrize("path", ["../escape", "/escape", "a\\..\\..\\escape", "C:escape"])
def test_an_upload_with_a_path_that_leaves_its_folder_is_refused(members, path):
    with pytest.raises(InputError, match="leaves its folder"):
        Workspace.local().import_run("bad.zip", zipped(members | {path: b"x"}))


@pytest.mark.parametrize("folder", ["jobs", "./jobs", "JOBS", "data/../jobs"])
def test_an_upload_cannot_bring_an_order_to_resume(members, folder):
    order = f"{folder}/training/order.json"
    data = zipped(with_manifest(members, status="cancelled", files={order: 2}) | {order: b"{}"})
    with pytest.raises(InputError, match="leaves its folder"):
        Workspace.local().import_run("bad.zip", data)


def test_an_upload_that_is_too_large_or_cut_short_is_refused(members, monkeypatch):
    with pytest.raises(InputError, match=r"bad\.zip: it is damaged, cut short"):
        Workspace.local().import_run("bad.zip", zipped(members)[:-50])
    monkeypatch.setenv("WORDBENCH_MAX_RUN_MB", "1")
    with pytest.raises(InputError, match=r"bad\.zip: .*limit of 1 MB once unpacked"):
        Workspace.local().import_run("bad.zip", zipped(members | {"big": bytes(2_000_000)}))


def test_a_file_of_the_right_size_but_the_wrong_content_is_refused(runs, tmp_path):
    folder = shutil.copytree(runs["vectors"].folder, tmp_path / "run")
    (folder / ARRAYS).write_bytes(bytes((folder / ARRAYS).stat().st_size))
    with pytest.raises(InputError, match="model skipgram is missing, damaged"):
        core.open_run(folder).ask("saw")


def test_users_text_stays_text_in_the_report(tmp_path):
    rows = [
        (f"{text} {fixtures.HOSTILE[2]}", label)
        for (text, _), label in zip(fixtures.topic_rows(40), fixtures.HOSTILE * 10, strict=True)
    ]
    path = fixtures.write_csv(tmp_path / "t.csv", [("text", "label"), *rows])
    core.train("classify", path, out=tmp_path / "run", models="naive-bayes").export(
        tmp_path / "r.html"
    )
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert not any(tag in page for tag in ("<b>", "<img", "<script", "<link", "<a "))
