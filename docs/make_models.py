"""Writes docs/models.md from the catalogue: `python docs/make_models.py`."""

from pathlib import Path

from core.options import Form, Settings
from core.tasks.catalogue import TASKS

PAGE = Path(__file__).with_name("models.md")

OPENING = """# Models

This page is made from the catalogue by `docs/make_models.py`. `wordbench models TASK` explains
each option, and each task's page gives the equations under "How it works". A run with no
`--model` trains the recommended (★) models that its files allow. Some defaults change with the
amount of data; a run's manifest records what was used.
"""


def _defaults(form: type[Form], without: type[Form] = Form) -> str:
    fields = {n: f for n, f in form.model_fields.items() if n not in without.model_fields}
    return ", ".join(
        f"`{name}`" if field.default is None else f"`{name}={field.default}`"
        for name, field in fields.items()
    )


def page() -> str:
    lines = [OPENING, f"Every task takes the settings {_defaults(Settings)}."]
    for task in TASKS.values():
        lines += [f"\n## {task.title} (`{task.key}`)\n", f"{task.scores_help}\n"]
        lines += [f"Settings: {_defaults(task.settings, without=Settings)}.\n"]
        lines += ["| Model | What it is | After | Options |", "|---|---|---|---|"]
        lines += [
            f"| `{model.key}`{' ★' * model.recommended} | {model.summary} | {model.paper} "
            f"| {_defaults(model.options)} |"
            for model in task.models
        ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
