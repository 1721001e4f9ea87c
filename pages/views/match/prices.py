"""The price table, and the views of it: where we stand, what we lack, families and changes."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.match.results import CHANGES, STANDINGS, MatchResults, Prices
from pages.widgets import charts, inputs, tables, text

_MOST_ROWS, _MOST_BARS = 2_000, 20
_COLOURS = dict(zip(STANDINGS, [charts.BLUE, "#bbbbbb", charts.ORANGE, "#56b4e9"], strict=True))
_PATTERNS = dict(zip(STANDINGS, ["", "", "/", "."], strict=True))
_GAP = "How far our price is above the cheapest rival's."
_PRICES = ["our_price", "cheapest", "cheapest_rival", "old_price", "price"]
_TITLES = {"title": "Product", "product": "No.", "cheapest_seller": "Cheapest at"}
_TITLES |= {"old_price": "Was", "price": "Now", "our_price_per_unit": "Ours per unit"}


def prices(run: StoredRun, results: MatchResults) -> None:
    if not results.has_prices and results.changes is None:
        st.caption("To compare prices, give several sellers' offers with a column of prices.")
        return
    found = results.prices
    views = {"Price table": _price_table, "Where we stand": _standing}
    views |= {"Only they sell": _only_theirs, "Families": _families}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [*views, *["Changes"] * (results.changes is not None)]
        name = inputs.buttons("Show", "show", names, label_visibility="collapsed")
        _choices(run, results, found)
    if results.changes is not None and name == "Changes":
        _changes(results.changes)
    elif found.ours is None and name in ("Where we stand", "Only they sell"):
        st.info("Choose which seller you are, above.", icon=":material/storefront:")
    else:
        views[name](found)
    text.notes(found.notes())


def _choices(run: StoredRun, results: MatchResults, found: Prices) -> None:
    def saved(name: str, value: str | None) -> dict[str, Any]:
        key, state = f"{run.id}-{name}", st.session_state
        state[key] = value
        return {"key": key, "on_change": lambda: results.change_prices(**{name: state[key]})}

    sellers, hint = found.products.offers.sellers, "Choose your shop"
    st.selectbox("We are", sellers, None, placeholder=hint, width=220, **saved("ours", found.ours))
    if choices := found.possible_currencies:
        label, state = (
            "Unmarked prices are in",
            saved("currency", found.currency or found.unmarked_currency),
        )
        st.selectbox(label, choices, None, placeholder="Not stated", width=190, **state)


def _price_table(found: Prices) -> None:
    table = found.table.sort_values("sellers", ascending=False, kind="stable")
    hint = "Find a product by its words or its id"
    if words := inputs.line(hint, "find", placeholder=hint, label_visibility="collapsed"):
        table = table[table.index.isin(found.products.search(words))]
    wide = found.wide(table.index[:_MOST_ROWS])
    first = ["title", "our_price", "our_rank", "cheapest", "cheapest_seller"]
    sellers = [name for name in wide.columns[1:] if name not in table and name != found.ours]
    sellers = [name for name in sellers if wide[name].notna().any()]
    titled = zip(wide["brand"].str.casefold(), wide["title"].str.casefold(), strict=True)
    first = ["brand"] * any(brand not in title for brand, title in titled) + first
    _show(wide, [*first, "currency", *sellers], "The price table", len(table), own=sellers)
    if found.ours:
        st.caption("Rank 1 is the cheapest. Sellers with the same price share a rank.")


def _standing(found: Prices) -> None:
    if (ranked := found.ranked).empty:
        st.caption("No rival has a price for any of our products, in our currency.")
        return
    groupings = {by: rows for by in ("brand", "category") if len(rows := found.standings(by))}
    with st.grid(max(len(groupings), 1), min_column_width=340):
        for by, rows in groupings.items():
            with st.container():
                st.subheader(f"By {by}", anchor=False)
                shown = rows.nlargest(_MOST_BARS, "products").sort_index()
                height = 110 + 26 * len(shown)
                charts.show(_stacked_bars(shown, by), f"Our standing by {by}", by, height)
                if len(rows) > len(shown):
                    st.caption(f"The {len(shown)} largest of {len(rows):,}. The workbook has all.")
    if groupings:
        st.caption("The percentage is our usual distance from the cheapest rival: the median.")
    columns = ["title", "our_price", "cheapest_rival", "gap", "our_rank", "prices_compared"]
    dear, cheap = ranked[ranked["gap"] > 0], ranked[ranked["gap"] < 0][::-1]
    for title, rows in (("Where we are dearer", dear), ("Where we are cheapest", cheap)):
        if len(rows):
            st.subheader(title, anchor=False)
            _show(rows, [*columns, "currency"], title, most_height=290)


def _stacked_bars(rows: pd.DataFrame, by: str) -> go.Figure:
    names = [f"{n} ({gap:+.0%})" for n, gap in zip(rows[by], rows["median_gap"], strict=True)]
    figure = go.Figure()
    for standing in (standing for standing in STANDINGS if rows[standing].any()):
        marker = {"color": _COLOURS[standing], "pattern_shape": _PATTERNS[standing]}
        name, y = standing.capitalize(), charts.safe(names)
        figure.add_bar(x=rows[standing], y=y, name=name, orientation="h", marker=marker)
    figure.update_layout(barmode="stack", showlegend=True, legend_traceorder="normal")
    figure.update_xaxes(title="Our products", dtick=1 if rows["products"].max() < 8 else None)
    return figure.update_yaxes(type="category", autorange="reversed", dtick=1)


def _only_theirs(found: Prices) -> None:
    lacking = found.only_theirs()
    st.caption(f"{counted(len(lacking), 'product')} that we lack, the most widely sold first.")
    columns = ["title", "brand", "category", "sellers", "cheapest", "cheapest_seller", "currency"]
    _show(lacking, columns, "Products that only they sell")


def _families(found: Prices) -> None:
    st.caption(
        "A family is one model in several sizes, colours or packs, and each of those is a product. "
        "Where their amounts differ, compare the prices for one unit."
    )
    rows = found.families.sort_values("unit", key=lambda unit: unit == "", kind="stable")
    columns = ["family", "title", "our_price", "cheapest", "cheapest_seller", "currency"]
    _show(rows, [*columns, "unit", "our_price_per_unit", "cheapest_per_unit"], "Families")


def _changes(changes: pd.DataFrame) -> None:
    counts = changes["change"].value_counts()
    kinds = {kind: f"{counts.get(kind, 0):,} {kind}" for kind in CHANGES}
    kind = inputs.buttons("Offers since the earlier run", "change", kinds)
    columns = ["seller", "title", "old_price", "price", "by", "currency", "old_currency"]
    _show(changes[changes["change"] == kind], columns, f"Offers that are {kind}")


def _show(
    rows: pd.DataFrame,
    names: list[str],
    description: str,
    count: int | None = None,
    own: list[str] | None = None,  # Columns that bear a seller's name.
    most_height: int = 520,
) -> None:
    """Draw those of the named columns that the rows have anything in."""
    if rows.empty:
        st.caption("There are none.")
        return
    shown = rows.head(_MOST_ROWS)
    shown = shown[[n for n in names if n in shown and (shown[n].dropna() != "").any()]]
    said = []
    if (
        "currency" in shown
        and "old_currency" not in shown
        and shown["currency"].replace("", None).nunique() == 1
    ):
        said.append(f"Prices are in {shown.pop('currency').max()}.")
    number = st.column_config.NumberColumn
    columns: dict[str, Any] = dict(_TITLES)
    for name in (*_PRICES, "our_price_per_unit", "cheapest_per_unit"):
        title = _TITLES.get(name, name.replace("_", " ").capitalize())
        columns[name] = number(title, format="%.2f")
    columns |= {name: number(name, format="%.2f") for name in own or ()}
    columns["gap"] = number("Gap", help=_GAP, format="%+.1f%%")
    columns["by"] = number("Change", format="%+.1f%%")
    shares = {"gap", "by"} & set(shown) - set(own or ())
    tables.show(shown, description, columns=columns, shares=shares, most_height=most_height)
    if (count := count or len(rows)) > len(shown):
        said.append(f"These are the first {len(shown):,} of {count:,}. The workbook has all.")
    text.notes([" ".join(said)] if said else [])
