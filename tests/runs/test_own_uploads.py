"""How long the files that a user gave stay in the workspace."""

import os
import time

import pytest

from core.errors import InputError
from core.runs.request import Request
from core.runs.workspace import Workspace, clear_idle_workspaces
from core.tasks.contract import Inputs
from tests import fixtures


def kept(workspace, name, data, days_ago=0, are_own=True):
    (path,) = workspace.keep_uploads([(name, data)], are_own=are_own)
    os.utime(path.parent, (0, time.time() - days_ago * 24 * 3600))
    return path


def test_own_files_stay_and_are_listed_but_copies_are_neither():
    workspace = Workspace.private("a")
    own = kept(workspace, "mine.txt", b"a", days_ago=20)
    kept(workspace, "same bytes.txt", b"a", days_ago=20, are_own=False)
    copy = kept(workspace, "copy.txt", b"b", days_ago=2, are_own=False)
    assert [upload.path for upload in workspace.own_uploads().values()] == [own]
    clear_idle_workspaces()
    assert (own.exists(), copy.exists()) == (True, False)
    assert not Workspace.private("b").own_uploads()


def test_files_of_one_name_are_told_apart():
    workspace = Workspace.local()
    os.utime(kept(workspace, "a.txt", b"1").with_name(".own"), (0, 1000))
    kept(workspace, "a.txt", b"22")
    listed = [(upload.label, upload.size) for upload in workspace.own_uploads().values()]
    assert listed == [("a.txt (2)", 2), ("a.txt", 1)]


def test_room_is_made_from_copies_and_then_from_the_longest_unused(monkeypatch):
    monkeypatch.setenv("WORDBENCH_MAX_WORKSPACE_MB", "1")
    workspace = Workspace.private("a")
    paths = [kept(workspace, f"{n}.txt", bytes([n]) * 300_000, days_ago=n) for n in (3, 9)]
    paths.append(kept(workspace, "copy.txt", b"c" * 300_000, days_ago=0.1, are_own=False))
    kept(workspace, "new.txt", b"n" * 300_000)
    assert [path.exists() for path in paths] == [True, True, False]
    kept(workspace, "newer.txt", b"m" * 300_000)
    assert [path.exists() for path in paths] == [True, False, False]


def test_old_files_make_way_for_a_run(monkeypatch, tmp_path):
    monkeypatch.setenv("WORDBENCH_MAX_WORKSPACE_MB", "1")
    workspace = Workspace.local()
    old, recent = (kept(workspace, f"{n}.txt", bytes([n]) * 300_000, n / 2) for n in (4, 1))
    texts = kept(workspace, "texts.csv", fixtures.labelled_file(tmp_path).read_bytes(), days_ago=9)
    request = Request(task="classify", inputs=Inputs([texts]), models=("majority",))
    workspace.run(workspace.start(request, "run")).job.wait()
    assert [path.exists() for path in (old, recent, texts)] == [False, True, True]


@pytest.mark.worker
def test_a_file_cannot_be_deleted_from_under_its_run(tmp_path):
    workspace = Workspace.local()
    texts = kept(workspace, "texts.csv", fixtures.labelled_file(tmp_path).read_bytes())
    (upload,) = workspace.own_uploads().values()
    run_id = workspace.start(Request(task="classify", inputs=Inputs([texts])), "run")
    with pytest.raises(InputError, match="still needs it"):
        workspace.delete_upload(upload)
    workspace.discard(run_id)
    assert not workspace.own_uploads()
    assert not texts.exists()
