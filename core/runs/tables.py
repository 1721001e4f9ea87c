"""A run's named tables, such as a concordance: asking for one, and those that its report holds."""

from collections.abc import Mapping
from dataclasses import replace

from core.corpus.question import CHOICES, Asked, Question
from core.errors import InputError, unknown_choice
from core.files.sections import Section
from core.tasks.results import Results

_MOST_ROWS, _OF_EACH_SIDE = 120, 25


def named_table(results: Results, name: str, values: Mapping[str, object]) -> Section:
    """Answer a question. Whatever `values` leave open is as the run's settings have it."""
    if not (tables := results.named_tables()):
        raise InputError(name, f"a {results.task.key} run has no such tables", "Use export.")
    if name not in tables:
        raise unknown_choice(results.task.key, "table", name, tables)
    for choice in (c for c in values if c in Question.model_fields and c not in CHOICES[name]):
        remedy = f"Leave it out. It takes: {', '.join(CHOICES[name]) or 'nothing'}."
        raise InputError(f"The table {name}", f"it has no use for “{choice}”", remedy)
    return tables[name](Question.parse(results.default_question(name).model_dump() | dict(values)))


def keep_for_report(
    results: Results, table: str, question: Question, opening: Question | None = None
) -> None:
    """Note what a page shows, unless it shows only what it opens on."""
    usual = opening or results.usual_questions().get(table) or results.default_question(table)
    if question != last_asked(results).get(table, usual):
        results.journal.append([Asked(table=table, question=question)])


def last_asked(results: Results) -> dict[str, Question]:
    return {entry.table: entry.question for entry in results.journal.latest(Asked)}


def reported_tables(results: Results) -> list[Section]:
    """Return each table as it was last asked for on the page, or else as it usually is."""
    questions, sections = results.usual_questions() | last_asked(results), []
    for name, answer in results.named_tables().items():
        try:
            sections += [_shortened(answer(questions[name]))] if name in questions else []
        except InputError as refusal:  # Such as too little text. The other tables still stand.
            sections.append(Section(name.capitalize(), str(refusal)))
    return sections


def _shortened(section: Section) -> Section:
    """Keep the rows and the columns that fit a report's page."""
    if section.table is not None and "log_odds" in section.table:
        section = replace(section, table=section.table.filter(regex="^(?!p$|z$|rate_|documents_)"))
    if (table := section.table) is None or len(table) <= _MOST_ROWS:
        return section
    if side := next((c for c in ("side", "change") if c in table and "log_odds" in table), None):
        kept, said = table.groupby(side, sort=False).head(_OF_EACH_SIDE), "Each side's first are"
    elif "period" in table:
        return section
    else:
        kept, said = table.head(2 * _OF_EACH_SIDE), f"The first {2 * _OF_EACH_SIDE} are"
    return replace(section, text=f"{section.text} {said} listed.", table=kept)
