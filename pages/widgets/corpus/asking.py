"""The inputs that make a question about a corpus, and its answer, noted for the report."""

from typing import Any

import streamlit as st

from core.corpus.groups import REST, dated_columns, group_columns, groups_by
from core.corpus.periods import AUTO, STEPS
from core.corpus.question import Question
from core.files.sections import Section
from core.runs.run import StoredRun
from core.runs.tables import keep_for_report, last_asked
from core.tasks.corpora import TextResults
from core.tasks.results import Results
from pages.widgets import address, downloads, inputs, text

NO_GROUPS = (
    "Nothing parts these texts into groups. Give several files or folders, or a table with a "
    "column such as author or year."
)

_ERAS = "eras"
_PERIODS = {AUTO: "About a dozen", **{s: s.capitalize() for s in STEPS}, _ERAS: "My own eras"}


def row() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom")


def recall(results: Results, table: str, **names: str) -> None:
    """Open on the question that the report holds. `names` gives each of its fields' inputs."""
    if not (question := last_asked(results).get(table)):
        return
    for field, name in names.items():
        value = getattr(question, field)
        address.suggest(name, list(value) if isinstance(value, tuple) else value)
    is_step = question.periods in _PERIODS
    address.suggest("periods", question.periods if is_step else _ERAS)
    address.suggest("eras", "" if is_step else question.periods)


def grouping(results: TextResults, table: str, name: str, label: str = "Group by") -> Question:
    """Ask for a column and, if it has dates, for the periods."""
    corpus, usual = results.corpus, results.default_question(table)
    columns = list(dict.fromkeys([*group_columns(corpus), *filter(None, [usual.by])]))
    by = inputs.menu(label, name, columns, usual.by, width=170)
    periods = _periods(usual.periods) if by in dated_columns(corpus) else usual.periods
    return usual.model_copy(update={"by": by, "periods": periods})


def _periods(usual: str) -> str:
    step = inputs.menu(
        "Periods", "periods", _PERIODS, usual if usual in _PERIODS else _ERAS, width=160
    )
    if step != _ERAS:
        return step
    example, eras = "War: 1939-1945; After: 1946-", usual * (usual not in _PERIODS)
    return inputs.line("Eras", "eras", eras, placeholder=example, max_chars=1000, width=300) or AUTO


def groups(
    results: TextResults, question: Question, label: str, name: str, empty: str
) -> list[str]:
    names = groups_by(results.corpus, question.by, question.periods).names
    return inputs.several(label, name, names, [], placeholder=empty, width=250)


def sides(results: TextResults, question: Question, name: str) -> Question:
    """Ask for the two sides. An empty box names the groups that it stands for."""
    usual = (reader := results.reader(question)).sides(reader.groups)
    first = groups(results, question, "Compare", f"{name}-first", usual.names[0])
    second = groups(results, question, "With", f"{name}-second", REST if first else usual.names[1])
    return question.model_copy(update={"first": tuple(first), "second": tuple(second)})


def terms(question: Question) -> Question:
    kinds = {"all": "Both", "words": "Words", "phrases": "Phrases"}
    chosen = inputs.buttons("Terms", "terms", kinds)
    hint = "Words such as “the” and “we”, which tell of style more than of subject."
    has_all = inputs.toggle("Function words", "function-words", help=hint)
    return question.model_copy(update={"terms": chosen, "function_words": has_all})


def answer(results: Results, table: str, question: Question) -> Section:
    with st.spinner("Counting…"):
        section = results.named_tables()[table](question)
    keep_for_report(results, table, question)
    return section


def take_away(run: StoredRun, results: Results, table: str, section: Section, label: str) -> None:
    """Offer a table whole and, if it has one, its chart as a page."""
    for suffix in ("csv", "xlsx", *["html"] * bool(section.chart)):
        downloads.download(
            f"{'Chart' if suffix == 'html' else label} ({suffix.upper()})",
            f"{downloads.file_stem(run)}-{table}.{suffix}",
            lambda to: run.write_section(section, to, results.key),
            f"{table}-{suffix}",
        )


def method(*sections: Section) -> None:
    with st.expander("How this was worked out", type="compact"):
        text.notes(filter(None, (section.method for section in sections)))
