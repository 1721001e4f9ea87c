"""Two records side by side, with their aligned words, conflicts and saliency marked."""

from html import escape

import pandas as pd

from core.runs.run import StoredRun
from core.tasks.match.results import MarkedWord, MatchResults, Verdict
from pages.views.match.score_parts import score_parts

_MOST_COLUMNS, _LONGEST_CELL = 12, 320
_VERDICTS = {True: "The same product", None: "Hard to say", False: "Different products"}
_LEGEND = {"same": "in both", "alike": "alike", "spare": "only here", "conflict": "conflict"}


def cards(run: StoredRun, results: MatchResults, pairs: pd.DataFrame) -> list[str]:
    """Return the HTML of each pair, in which all of the user's text is escaped."""
    if pairs.empty:
        return []
    key = results.explaining_model(run.manifest.models)
    drawn = []
    explained = pairs.to_dict("records"), results.explain(pairs, key), results.score_parts(pairs)
    for pair, marked, parts in zip(*explained, strict=True):
        sides = zip(results.tables.both, (pair["left"], pair["right"]), marked, strict=True)
        records = "".join(
            _side(r.source_of(row), r.original.iloc[row], words) for r, row, words in sides
        )
        why = f"<strong>Score {pair['score']:.2f}.</strong> {escape(pair['reason'])}"
        drawn.append(
            f'<p class="wb-text wb-why">{why}</p>'
            f'<div class="wb-pair">{records}</div>{legend(run, key)}{_taken_apart(parts)}'
        )
    return drawn


def _taken_apart(parts: dict[str, float]) -> str:
    if not parts:
        return ""
    summary = "<summary>How the score adds up</summary>"
    return f'<details class="wb-taken-apart">{summary}{score_parts(parts)}</details>'


def verdict_card(verdict: Verdict) -> str:
    opening = _VERDICTS[verdict.is_match]
    sides = "".join(f"<p>{' '.join(map(_word, words))}</p>" for words in verdict.words)
    why = f"<strong>{opening}: score {verdict.score:.2f}.</strong> {escape(verdict.reason)}"
    return f'<div class="wb-verdict">{sides}<p>{why}</p></div>'


def legend(run: StoredRun, explaining_model: str | None) -> str:
    kinds = "".join(f'<span class="wb-word {k}">{name}</span>' for k, name in _LEGEND.items())
    if explaining_model:
        title = run.spec.model(explaining_model).title
        kinds += f"The bar under a word is its saliency: how much it sways the score of “{title}”."
    return f'<p class="wb-muted">{kinds}</p>'


def _word(word: MarkedWord) -> str:
    hint = f"Aligned with {word.counterpart}" if word.counterpart else _LEGEND[word.agreement]
    style = f'style="--saliency: {word.saliency:.0%}" title="{escape(hint)}"'
    return f'<span class="wb-word {word.agreement}" {style}>{escape(word.shown)}</span>'


def _side(table: str, record: pd.Series, words: list[MarkedWord]) -> str:
    cells = [(name, cell) for name, cell in record.items() if cell]
    lines = "".join(
        f"<dt>{escape(str(name))}</dt><dd>{escape(_shortened(cell))}</dd>"
        for name, cell in cells[:_MOST_COLUMNS]
    )
    source = f'<p class="wb-muted">{escape(table)}</p>'
    return f"<section>{source}<p>{' '.join(map(_word, words))}</p><dl>{lines}</dl></section>"


def _shortened(cell: str) -> str:
    return cell if len(cell) <= _LONGEST_CELL else f"{cell[:_LONGEST_CELL]}…"
