"""Putting a trained matcher to work on a file of id pairs, or on new tables."""

from dataclasses import replace
from pathlib import Path

from core.errors import Notices
from core.files.applied import Applied
from core.files.table import Table
from core.tasks.match import results
from core.tasks.match.catalogue import MatchSettings
from core.tasks.match.columns import NO_COLUMN, ROLES
from core.tasks.match.decisions import unplaced_warnings
from core.tasks.match.outcome import Outcome
from core.tasks.match.pairs import PairFile, read_pair_file
from core.tasks.match.reading import line_up, read_product_tables, settings_of
from core.tasks.match.records import SIDES
from core.tasks.match.scoring import scored_candidates, scored_pairs


def applied(
    outcome: Outcome, files: tuple[Path, ...], settings: MatchSettings, notices: Notices
) -> Applied:
    """A file of pairs comes back with a verdict on each row. Of new tables, the first comes back
    with each record's best match, beside all the pairs that are worth listing."""
    known, trained = outcome.tables, outcome.trained
    given = read_product_tables(files, settings, [trained.journal.path])
    is_new_table = known.is_single and given[0].find(known.left.title_column)
    if len(given) == 1 and not is_new_table:
        pairs = read_pair_file(files, known, settings_of("left", settings))
        return _with_verdicts(pairs, outcome)

    tables, _ = line_up(given, _settings_for(given, settings), notices)
    notices.warnings += unplaced_warnings(outcome.decisions, tables)
    outcome = replace(outcome, tables=tables, scored=scored_candidates(trained.model, tables))
    listed = results.with_ids(results.worth_listing(outcome.pairs), tables)
    found = Applied.beside(given[0], results.best_matches(outcome.pairs, tables), listed)
    return found.row_for_row() if settings.best_only else found


def _with_verdicts(pairs: PairFile, outcome: Outcome) -> Applied:
    if pairs.unknown_ids():
        raise pairs.refusal()
    asked = scored_pairs(outcome.trained.model, outcome.tables, pairs.rows())
    verdicts = results.with_ids(outcome.judge(asked), outcome.tables)
    # `left_id` and `right_id` say which column was read as which, unless those are their names.
    named = [
        f"{side}_id" for side, c in zip(SIDES, pairs.columns, strict=True) if c == f"{side}_id"
    ]
    return Applied.of(pairs.table, dict(verdicts.drop(columns=named)))


def _settings_for(tables: list[Table], settings: MatchSettings) -> MatchSettings:
    """The run's column choices where the new tables have those columns; else new guesses."""
    changes: dict[str, str | None] = {}
    for side, table in zip(SIDES, tables, strict=False):
        is_alike = table.find(getattr(settings, f"{side}_title") or "")
        for name in (f"{side}_{role}" for role in ROLES):
            column = getattr(settings, name) or ""
            changes[name] = NO_COLUMN if column == NO_COLUMN and is_alike else table.find(column)
    ignored = (settings.ignore or "").split(",")
    changes["ignore"] = ",".join(n for n in ignored if any(t.find(n) for t in tables))
    return settings.model_copy(update=changes)
