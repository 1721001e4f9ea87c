"""Writing over a file that is there already."""

import os
import shutil
import stat
import threading
from itertools import count

import pytest

from core.files.atomic import replacing, write_text
from core.runs.run import StoredRun

ENDINGS = ["csv", "xlsx", "html", "zip"]
on_unix = pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes or links")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@on_unix
@pytest.mark.parametrize("ending", ENDINGS)
def test_an_output_keeps_its_mode_and_its_link(ending, runs, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (private := tmp_path / "elsewhere/private").touch(0o600)
    (link := tmp_path / f"out.{ending}").symlink_to("elsewhere/private")
    runs["topics"].export(link)
    assert link.is_symlink()
    assert private.stat().st_size
    assert mode(private) == 0o600


@on_unix
def test_a_draft_is_as_private_as_the_file_and_the_result_is_new(tmp_path):
    (path := tmp_path / "out.txt").touch()
    path.chmod(0o660)
    os.utime(path, (0, 0))
    with replacing(path) as draft:
        draft.write_text("new")
        assert mode(draft) == 0o600
    assert mode(path) == 0o660
    assert path.stat().st_mtime > 0


@on_unix
def test_a_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "out.txt")
    read = []
    reader = threading.Thread(target=lambda: read.append(pipe.read_text()), daemon=True)
    reader.start()
    write_text(pipe, "whole")
    assert pipe.is_fifo()
    reader.join()
    assert read == ["whole"]


@on_unix
def test_a_link_in_a_strangers_run_is_not_written_through(runs, tmp_path):
    folder = shutil.copytree(runs["topics"].folder, tmp_path / "run")
    outside = (folder / "manifest.json").rename(tmp_path / "outside.json")
    (folder / "manifest.json").symlink_to(outside)
    before = outside.read_bytes()
    StoredRun(folder).rename("Mine")
    assert (StoredRun(folder).manifest.name, outside.read_bytes()) == ("Mine", before)


def test_a_manifest_is_replaced_once_a_reader_on_windows_lets_go(runs, tmp_path, monkeypatch):
    folder, tries, replace = (
        shutil.copytree(runs["topics"].folder, tmp_path / "run"),
        count(),
        os.replace,
    )

    def as_on_windows(source, target):
        if next(tries) < 5:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    StoredRun(folder).rename("Mine")
    assert StoredRun(folder).manifest.name == "Mine"
