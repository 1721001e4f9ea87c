"""What users stored still opens, and what they wrote against still works."""

import inspect
import json

import pytest
from typer.main import get_command

import core
from core.cli.commands import app
from core.runs.manifest import FORMAT
from core.runs.workspace import Workspace
from core.tasks.catalogue import TASKS
from tests.stored.record import FOLDER, answers

PYTHON = {
    "train": "task files out models valid test labels queries links vectors from_run options "
    "progress",
    "open_run": "folder",
    "models": "task",
    "InputError": "subject cause remedy",
    "Run": "folder",
    "Run.leaderboard": "",
    "Run.ask": "text model",
    "Run.apply": "files to model options",
    "Run.table": "name words to model choices",
    "Run.export": "to model format",
    "Run.resume": "progress",
}
TRAINING = "files --out --model --valid --test --labels --queries --links --vectors --from --set"
COMMANDS = dict.fromkeys(
    "vectors corpus lm classify match search topics tag translate".split(), TRAINING
)
COMMANDS |= {
    "": "--port --browser --no-browser --version",
    "ask": "run text --model",
    "answer": "source question --model",
    "score-answers": "file --run --model --to",
    "apply": "run files --to --model --set",
    "export": "run --to --model --format",
    "table": "run name words --by --first --second --periods --sort --terms --function-words "
    "--no-function-words --model --to",
    "serve": "run --model --host --port",
    "stop": "run",
    "resume": "run",
    "show": "run --json",
    "models": "task --json",
}


STORED = [f"format-{version}/{task}" for version in range(1, FORMAT + 1) for task in TASKS]
# Version 0.1.0 trained these, and their models have since gained layers or other defaults.
STORED += [f"redesigned/{task}" for task in ("classify", "match", "search")]


@pytest.mark.parametrize("name", STORED)
def test_a_stored_run_opens_and_gives_its_recorded_answers(name, tmp_path):
    path, workspace = FOLDER / f"{name}.zip", Workspace.local()
    run = core.open_run(workspace.run(workspace.import_run(path.name, path.read_bytes())).folder)
    recorded, found = json.loads(path.with_suffix(".json").read_bytes()), answers(run)
    assert found.keys() == recorded.keys()
    for model, rows in recorded.items():
        assert rows
        assert list(map(list, found[model])) == [pytest.approx(row, abs=1e-4) for row in rows]
    run.export(tmp_path / "report.html")
    assert run.manifest["best"] in (tmp_path / "report.html").read_text("utf-8")


def test_the_python_interface_is_this():
    public = {name: getattr(core, name) for name in core.__all__}
    methods = inspect.getmembers(core.Run, inspect.isfunction)
    public |= {f"Run.{name}": method for name, method in methods if not name.startswith("_")}
    found = {name: [*inspect.signature(own).parameters] for name, own in public.items()}
    assert {
        name: " ".join(own).removeprefix("self").strip() for name, own in found.items()
    } == PYTHON


def test_the_commands_and_flags_are_these():
    root = get_command(app)
    found = {
        name: " ".join(flag for own in command.params for flag in (*own.opts, *own.secondary_opts))
        for name, command in ({"": root} | root.commands).items()
    }
    assert found == COMMANDS
