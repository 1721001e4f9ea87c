"""What the directions between words mean: analogies, relations and axes."""

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.vectors import views
from core.tasks.vectors.analogies import analogy_picture, example_analogy
from core.tasks.vectors.query import Term
from core.tasks.vectors.space import Space
from pages.widgets import analyses, charts, text

_MOST_WORDS = 200


def analogies(run: StoredRun, model: str) -> None:
    space: Space = run.results(model).model
    a, b, c = example_analogy(space) or ("", "", "")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ways = ["A sum", "Three boxes", "A relation table"]
        way = st.segmented_control("Ask with", ways, default="A sum", required=True)
        hint = "3CosAdd adds the cosines. 3CosMul multiplies them, so that no one word dominates."
        methods = ["3CosAdd", "3CosMul"]
        method = st.segmented_control("By", methods, default="3CosAdd", required=True, help=hint)
        own = way != ways[2] and st.toggle("Let the query's own words be answers")
    if way == ways[2]:
        _relation(run, space, (a, b, c), multiply=method == "3CosMul")
        return
    if way == "A sum":
        example = f"{b} - {a} + {c}" if a else ""
        query = st.text_input(
            "Words to add and subtract",
            example,
            placeholder="king - man + woman",
            key=f"{run.id}-sum",
            persist_state="session",
        )
        terms = space.parse(query) if query.strip() else []
    else:
        with st.grid(3, min_column_width=140):
            a = st.text_input("This word", a, key=f"{run.id}-a", persist_state="session").strip()
            b = st.text_input("is to", b, key=f"{run.id}-b", persist_state="session").strip()
            c = st.text_input(
                "as this word is to what?", c, key=f"{run.id}-c", persist_state="session"
            ).strip()
        terms = [Term(1, b), Term(-1, a), Term(1, c)] if a and b and c else []
    if terms and (found := space.neighbours(terms, 8, multiply=method == "3CosMul", own=own)):
        answers, picture = st.columns([1, 2])
        with answers:
            text.cosine_bars(found)
        with picture:
            figure = charts.arrows(*analogy_picture(space, terms, found[0][0]))
            charts.show(figure, "The analogy's words, joined by arrows", key="analogy")
    st.caption(
        "The nearest word is often one of the query's own, which is why tests leave those out. The "
        "arrows are parallel where the analogy holds. That takes millions of words of text: for a "
        "fair try, open ready-made vectors from the samples of a new run."
    )


def _relation(run: StoredRun, space: Space, example: tuple[str, ...], *, multiply: bool) -> None:
    a, b, c = example
    with st.grid(2, min_column_width=260):
        pair = st.text_input(
            "An example", f"{a}–{b}" if a else "", key=f"{run.id}-example", persist_state="session"
        )
        typed = st.text_input(
            "Words to complete", c, key=f"{run.id}-completed", persist_state="session"
        )
    if (pairs := views.listed_pairs(pair)) and (words := views.listed_words(typed)):
        table = views.relation_table(space, pairs[0], words[:_MOST_WORDS], multiply=multiply)
        st.dataframe(table.round(2), hide_index=True, placeholder="", alt="The completions")
        analyses.table_button(run, table, "This table", "relation")


def axis(run: StoredRun, model: str) -> None:
    space: Space = run.results(model).model
    usual = (("rich", "poor"), ("good", "bad"), ("he", "she"))
    example = next((f"{a}–{b}" for a, b in usual if None not in map(space.find, (a, b))), "")
    with st.grid(2, min_column_width=260):
        hint = "Several pairs, with commas between them, make a steadier axis."
        typed = st.text_input(
            "Pairs of opposites", example, key=f"{run.id}-poles", persist_state="session", help=hint
        )
        placed = st.text_input(
            "Words to place",
            placeholder="Those furthest out",
            key=f"{run.id}-placed",
            persist_state="session",
        )
    if pairs := views.listed_pairs(typed):
        places = views.along_axis(space, pairs, views.listed_words(placed)[:_MOST_WORDS])
        figure = charts.on_an_axis(places, f"← {pairs[0][0]}      {pairs[0][1]} →")
        charts.show(figure, "The words along the axis", "axis", 140 + 22 * len(places))
        table = places.rename_axis("word").reset_index(name="cosine")
        analyses.table_button(run, table, "This table", "axis")
    st.caption(
        "Each bar is a word's cosine with the direction from one pole to the other. Chance alone "
        f"puts one word in twenty beyond ±{2 / space.matrix.shape[1] ** 0.5:.2f}, so trust the "
        "places of words that you chose beforehand more than those furthest out."
    )
