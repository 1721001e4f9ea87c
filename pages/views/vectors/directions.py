"""What the directions between words mean: analogies, relations and axes."""

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.vectors.results import VectorResults, parse_pairs, parse_words
from pages.widgets import analyses, charts, inputs, tables, text
from pages.widgets.corpus.links import link

_MOST_WORDS = 200
_BOXES = {"a": "This word", "b": "is to", "c": "as this word is to what?"}


def analogies(run: StoredRun, results: VectorResults) -> None:
    a, b, c = example = results.directions.example_analogy()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ways = ["A sum", "Three boxes", "A relation table"]
        way = inputs.buttons("Ask with", "way", ways)
        hint = "Papers call these 3CosAdd and 3CosMul. In a product, no one word dominates."
        method = inputs.buttons("Combine by", "combine", ["Adding", "Multiplying"], help=hint)
        keep_terms = way != ways[2] and inputs.toggle("Let the query's own words be answers", "own")
    multiply = method == "Multiplying"
    if way == ways[2]:
        _relation(run, results, multiply=multiply)
        return
    query: str | list[str]
    if way == "A sum":
        label, value = "Words to add and subtract", f"{b} - {a} + {c}" if a else ""
        query = inputs.line(label, "sum", value, placeholder="king - man + woman")
    else:
        with st.grid(3, min_column_width=140):
            boxes = zip(_BOXES.items(), example, strict=True)
            query = [inputs.line(label, key, word) for (key, label), word in boxes]
    if query and all(query) and (found := results.directions.analogy(query, multiply, keep_terms)):
        answers, picture = st.columns([1, 2])
        with answers:
            text.cosine_bars(found.answers, link)
        with picture:
            figure = charts.arrows(found.positions, found.words, found.arrows)
            charts.show(figure, "The analogy's words, joined by arrows", key="words-analogy")
    st.caption(
        "The nearest word is often one of the query's own, which is why tests leave those out. The "
        "arrows are parallel where the analogy holds. That takes millions of words of text: for a "
        "fair try, open a sample of ready-made vectors."
    )


def _relation(run: StoredRun, results: VectorResults, *, multiply: bool) -> None:
    a, b, c = results.directions.example_analogy()
    with st.grid(2, min_column_width=260):
        pair = inputs.line("An example", "example", f"{a}–{b}" if a else "")
        typed = inputs.line("Words to complete", "completed", c)
    if (pairs := parse_pairs(pair)) and (words := parse_words(typed)):
        table = results.directions.relation(*pairs[0], words[:_MOST_WORDS], multiply=multiply)
        tables.show(table.round(2), "The completions")
        analyses.table_button(run, table, "This table", "relation")


def axis(run: StoredRun, results: VectorResults) -> None:
    example = "–".join(results.directions.example_poles())
    with st.grid(2, min_column_width=260):
        typed = inputs.line("Pairs of opposites", "poles", example)
        placed = inputs.line("Words to place", "placed", placeholder="Those furthest out")
    if pairs := parse_pairs(typed):
        places = results.directions.axis(pairs, parse_words(placed)[:_MOST_WORDS])
        figure = charts.on_an_axis(places, f"← {pairs[0][0]}      {pairs[0][1]} →")
        charts.show(figure, "The words along the axis", "words-axis", 140 + 22 * len(places))
        table = places.rename_axis("word").reset_index(name="cosine")
        analyses.table_button(run, table, "This table", "axis")
    st.caption(
        "Several pairs, with commas between them, make a steadier axis. Each bar is a word's "
        "cosine with the direction from one pole to the other. Chance alone puts one word in "
        f"twenty beyond ±{results.directions.chance_cosine():.2f}, so trust the places of words "
        "that you chose beforehand more than those furthest out."
    )
