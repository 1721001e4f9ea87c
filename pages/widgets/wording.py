"""Putting the library's messages into a page's words.

A message is written once, for the terminal, Python and the pages, and a run stores its own. So it
names a setting or a model as one would type it, where a page has a label or a title.
"""

import re
from functools import cache

from core.tasks.catalogue import TASKS
from pages.widgets.labels import field_label

_QUOTED = re.compile(r"(“[^”]*”)")  # The user's own text, which is left as it is.
_ON_THE_COMMAND_LINE = re.compile(r" \((?:--[a-z]+(?: RUN)?|\w+=NAME)\)|, as in --set .*(?=\.$)")
_BEFORE_A_MODEL = r"(^|\. |\b(?:of|beat|[Bb]y|out|Here|Training|Scoring|Try|or|Choose|[Uu]se) )"
_END = r"(?![\w=-]|\.\w)"


def for_a_page(message: str, task: str | None) -> str:
    parts = _QUOTED.split(message)
    return "".join(part if n % 2 else _reworded(part, task) for n, part in enumerate(parts))


def _reworded(text: str, task: str | None) -> str:
    text = _ON_THE_COMMAND_LINE.sub("", text)
    if task in TASKS:
        spec = TASKS[task]
        keys = "|".join(model.key for model in spec.models)
        text = re.sub(
            rf"{_BEFORE_A_MODEL}({keys}){_END}", lambda m: m[1] + spec.model(m[2]).title, text
        )
    assigned, named = _settings()
    text = assigned.sub(_assignment, text)
    return named.sub(lambda m: f"“{field_label(m[0])}”", text)


def _assignment(found: re.Match[str]) -> str:
    verb = (found[1] or "").replace("Use", "Set").replace("use", "set")
    return f"{verb}“{field_label(found[2])}” {'to' if verb else 'of'} "


@cache
def _settings() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return patterns for a setting that is given a value, and for a name that is not a word."""
    forms = [form for t in TASKS.values() for form in (t.settings, *(m.options for m in t.models))]
    names = {name for form in forms for name in form.model_fields}
    joined = "|".join(name for name in names if "_" in name)
    assigned = rf"(\b(?:[Ss]et|[Uu]se|and) )?(?<![\w?&./-])({'|'.join(names)})="
    return re.compile(assigned), re.compile(rf"(?<![\w./-])(?:{joined}){_END}")
