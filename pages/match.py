"""The page for matching products."""

import pandas as pd
import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.match.catalogue import MATCH, PRODUCTS, SELF_TAUGHT
from core.tasks.match.product_results import ProductResults
from core.tasks.match.results import MatchResults
from pages.views.match import review
from pages.views.match.filled_in import upload_decisions
from pages.views.match.pair_card import legend, verdict_card
from pages.views.match.piles import SCORE, card_with_buttons, piles
from pages.views.match.prices import prices
from pages.views.match.product_review import review_products
from pages.views.match.products import product_headline
from pages.widgets import downloads, inputs, scores, tables, text
from pages.widgets.maps.controls import show_map
from pages.widgets.run_choice import NEW
from pages.widgets.scores import Figure
from pages.widgets.task_page import Layout, task_page

_LONGEST = 1000


def headline(run: StoredRun, results: MatchResults) -> list[Figure]:
    linkage, given = results.linkage, results.tables
    matched, doubtful, *alone = map(len, linkage.piles().values())
    where = ", ".join(
        f"{n:,} in {t.name}" for n, t in zip(alone, given.sides.values(), strict=True)
    )
    if aside := given.blank_count:
        where += f"; {counted(aside, 'row')} with no product set aside"
    trust = Figure("No score", "without known pairs", "the Audit tab gives one in 30 answers")
    if intervals := linkage.intervals():
        right, found = (f"{low:.0%} to {high:.0%}" for low, high in intervals.values())
        trust = Figure(
            right.replace("% to ", "–"),
            "of its matches should be right",
            f"it finds {found} of them",
        )
    elif (audit := results.audit()).checked:
        low, high = audit.interval
        detail = f"by your audit of {audit.checked:,}"
        trust = Figure(f"{100 * low:.0f}–{high:.0%}", "of its matches should be right", detail)
    return [
        Figure(f"{matched:,}", "pairs matched", f"among {given.record_count:,} records"),
        Figure(f"{doubtful:,}", "pairs to review", "too close to call"),
        Figure(f"{sum(alone):,}", "records unmatched", where),
        trust,
    ]


def try_pair(run: StoredRun, results: MatchResults) -> None:
    ours, theirs = (words[:_LONGEST] for words in results.example_descriptions())
    with st.grid(2, min_column_width=300):
        first = inputs.line("One description", "first", ours, max_chars=_LONGEST)
        second = inputs.line("Another", "second", theirs, max_chars=_LONGEST)
    if first and second:
        st.html(verdict_card(results.compare(first, second)) + legend(run, SELF_TAUGHT))
    st.caption("The self-taught model judges the two by their words, without prices or rivals.")


def record_map(run: StoredRun, results: MatchResults) -> None:
    def open_card(point: int) -> None:
        if (pair := results.pair_at(point)).empty:
            st.caption("No other record comes near this one.")
        else:
            card_with_buttons(run, results, pair)

    advice = "A line joins each matched pair: click either end for its card."
    show_map(run, results, on_click=open_card, advice=advice)


def models(run: StoredRun, results: MatchResults) -> None:
    if results.metrics or run.manifest.test_metrics:
        scores.leaderboard(run, results)
    else:
        prefix = f"{results.key}: "
        estimates = [n.removeprefix(prefix) for n in run.manifest.notes if n.startswith(prefix)]
        advice = "With no labels there is no score: the Audit tab tells how far to trust matches."
        text.notes([" ".join([*estimates, advice])])


def look_up(run: StoredRun, results: MatchResults) -> None:
    description = inputs.line("A product's name, description or barcode", "product")
    if description:
        with st.spinner("Searching…"):
            answer = results.ask(description)
        found = pd.DataFrame(answer.rows, columns=["Id", "score", "Table", "Record"])
        if answer.rows:
            tables.show(found, "Best records", columns={"score": SCORE})
        text.notes([answer.note or "Ranked by the rare runs of letters that they share with it."])


def lessons(run: StoredRun, results: MatchResults) -> None:
    if (learnt := results.lessons()) is None:
        st.caption("The self-taught model says what it has learnt. Train again with it to see.")
        return
    for topic, lesson in learnt.to_numpy():
        text.paragraph(lesson, f"{topic}:")


def _next_month(run: StoredRun) -> None:
    st.button(
        "Match next month's tables",
        icon=":material/event_repeat:",
        help="Starts a run on new tables that keeps this one's settings and decisions, and lists "
        "what is new, gone and repriced.",
        on_click=lambda: st.query_params.from_dict({"run": NEW, "from": run.id}),
    )


def take_products_away(run: StoredRun, results: ProductResults) -> None:
    with st.container(horizontal=True):
        downloads.export_button(run, results, "Price table (XLSX)", "prices.xlsx", PRODUCTS)
        downloads.export_button(run, results, "Offers (CSV)", "offers.csv", PRODUCTS)
        _next_month(run)


def take_away(run: StoredRun, results: MatchResults) -> None:
    with st.container(horizontal=True):
        downloads.export_button(run, results, "Workbook (XLSX)", "matches.xlsx", "xlsx")
        downloads.export_button(run, results, "Pairs (CSV)", "matches.csv", "csv")
        if results.has_prices:
            downloads.export_button(run, results, "Price table (XLSX)", "prices.xlsx", PRODUCTS)
        _next_month(run)
    with st.expander("Upload a filled-in workbook"):
        upload_decisions(run, results)
    with st.expander("Use this model on other files, without training"):
        hint = "A file of id pairs from these tables; or two new tables, the left one first."
        downloads.apply_to_upload(run, results, "Id pairs, or two new tables", hint, "matched")


task_page(
    MATCH,
    MatchResults,
    headline=headline,
    tabs={
        "Matches": piles,
        "Review": review.review,
        "Audit": review.audit_matches,
        "Prices": prices,
        "Map": record_map,
        "Try a pair": try_pair,
        "Look up": look_up,
        "What was learnt": lessons,
        "Models": models,
    },
    take_away=take_away,
    others=[
        Layout(
            ProductResults,
            product_headline,
            {
                "Prices": prices,
                "Review": review_products,
                "Audit": review.audit_matches,
                "What was learnt": lessons,
                "Map": record_map,
                "Look up": look_up,
            },
            take_products_away,
        )
    ],
)
