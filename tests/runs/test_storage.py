"""What a workspace keeps on the disk, and what a whole server may."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from core.errors import InputError
from core.runs.request import Request
from core.runs.workspace import Workspace, clear_idle_workspaces
from core.tasks.contract import Inputs
from tests import fixtures

pytestmark = pytest.mark.worker


@pytest.fixture
def ordered(workspace, tmp_path):
    files = workspace.keep_uploads([("texts.csv", fixtures.labelled_file(tmp_path).read_bytes())])
    return Request(task="classify", inputs=Inputs(files), models=("majority",))


def test_a_deleted_run_takes_its_uploads_unless_another_uses_them(workspace, ordered):
    (unrelated,) = workspace.keep_uploads([("other.txt", b"not yet trained on")])
    first, second = (workspace.start(ordered, name) for name in ("first", "second"))
    workspace.discard(first)
    assert ordered.inputs.files[0].exists()
    workspace.run(second).job.wait()
    (workspace.run(second).folder / "manifest.json").write_text("damaged")
    workspace.discard(second)
    assert [path for path in workspace.folder.rglob("*") if path.is_file()] == [unrelated]


def test_files_that_a_run_was_applied_to_go_with_it(workspace, runs):
    shutil.copytree(runs["topics"].folder, workspace.folder / "runs/one")
    files = workspace.keep_uploads([("next-week.txt", b"more text")])
    workspace.keep_longer(files, run_id="one")
    workspace.discard("one")
    assert not files[0].exists()


def test_two_clicks_at_once_start_one_run_and_delete_one(workspace, ordered):
    with ThreadPoolExecutor() as pool:
        (run_id,) = set(pool.map(workspace.start_once, [ordered] * 2, "ab"))
        other = workspace.start_once(ordered.model_copy(update={"values": {"seed": 1}}), "c")
        list(pool.map(workspace.discard, [run_id] * 2))
    assert workspace.run_ids() == [other]
    assert workspace.start_once(ordered, "again") in set(workspace.run_ids()) - {other}


def test_many_workspaces_share_one_limit_on_the_disk(monkeypatch):
    monkeypatch.setenv("WORDBENCH_MAX_DISK_MB", "1")
    kept = [Workspace.private(key).keep_uploads([("a.txt", bytes(400_000))])[0] for key in "ab"]
    with pytest.raises(InputError, match="limit of 1 MB for everyone"):
        Workspace.private("c").keep_uploads([("a.txt", bytes(400_000))])
    os.utime(kept[0].parent, (0, time.time() - 7200))
    Workspace.private("c").keep_uploads([("a.txt", bytes(400_000))])
    assert [path.exists() for path in kept] == [False, True]


def test_a_host_leaves_the_last_of_its_disk_free(monkeypatch):
    monkeypatch.setenv("WORDBENCH_HOSTED", "true")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=50_000_000))
    with pytest.raises(InputError, match="server's disk"):
        Workspace.private("a").keep_uploads([("a.txt", b"a")])


def test_a_job_that_fills_the_servers_disk_is_stopped(start_slow, workspace, monkeypatch):
    monkeypatch.setenv("WORDBENCH_MAX_DISK_MB", "1")
    run = start_slow()
    Workspace.private("other").folder.mkdir(parents=True)
    (Workspace.private("other").folder / "file").write_bytes(bytes(2_000_000))
    run.job.wait()
    assert "server's disk was full" in workspace.run(run.id).manifest.error


@pytest.mark.parametrize(
    ("limit", "size", "files"), [("MAX_INPUT_MB", 300_000, 4), ("MAX_WORKSPACE_MB", 1, 300)]
)
def test_many_small_uploads_count_together(limit, size, files, workspace, monkeypatch):
    monkeypatch.setenv(f"WORDBENCH_{limit}", "1")
    with pytest.raises(InputError, match="limit of 1 MB"):
        workspace.keep_uploads([(f"{number}.txt", bytes(size)) for number in range(files)])
    assert not list(workspace.folder.rglob("*.txt"))


def test_an_old_upload_is_cleared_though_its_owner_never_returns():
    (old,) = Workspace.private("a").keep_uploads([("a.txt", b"a")])
    os.utime(old.parent, (0, time.time() - 25 * 3600))
    clear_idle_workspaces()
    assert not old.exists()
