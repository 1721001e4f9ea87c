import re
import runpy
from pathlib import Path

import core
from benchmarks import papers
from core.config import Config
from core.model import Context
from core.runs.request import Request
from core.tasks.catalogue import TASKS
from core.tasks.classify import options
from core.tasks.contract import Inputs
from core.tasks.figures import figures
from core.tasks.spec import ModelSpec
from tests import fixtures

ROOT = Path(__file__).parents[1]


def test_the_model_table_is_the_catalogues():
    script = runpy.run_path(str(ROOT / "docs/make_models.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run docs/make_models.py"


def test_the_benchmarks_page_has_the_figures_that_the_app_shows():
    page = (ROOT / "docs/benchmarks.md").read_text("utf-8")
    for figure in figures():
        assert TASKS[figure.task].model(figure.model)
        assert figure.data in papers.BENCHMARKS
        assert figure.measure in papers.METRICS
    for row in (row for task in TASKS for row in papers.rows(task) if row[1]):
        assert f"| {' | '.join(row)} |" in page, "run python -m benchmarks.papers"


def test_every_setting_and_public_name_is_documented():
    hosting, python = ((ROOT / f"docs/{n}.md").read_text("utf-8") for n in ("hosting", "python"))
    assert all(f"WORDBENCH_{name.upper()}" in hosting for name in Config.model_fields)
    assert all(name in python for name in core.__all__)


def test_the_example_of_a_new_model_learns(tmp_path, monkeypatch):
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    module, row = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / "overlap.py").write_text(module)
    monkeypatch.syspath_prepend(tmp_path)
    spec = eval(
        row.replace("core.tasks.classify.models.", ""), {"ModelSpec": ModelSpec, "options": options}
    )
    task = Request(task="classify", inputs=Inputs()).open_task()
    data = fixtures.read("classify", fixtures.labelled_file(tmp_path))
    model = task.fit(spec, data, spec.options(), Context())
    assert task.evaluate(model, data).metrics["accuracy"] == 1


def test_the_standalone_example_is_the_one_that_is_shipped():
    shipped = (ROOT / "core/tasks/classify/standalone/example.txt").read_text("utf-8")
    assert shipped in (ROOT / "docs/handing-over.md").read_text("utf-8")


def test_links_lead_to_files():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
