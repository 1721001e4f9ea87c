"""The translation page."""

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.translate.catalogue import REINFORCE, TRANSLATE
from core.tasks.translate.results import TranslationResults
from pages.widgets import charts, downloads, inputs, scores, tables, text
from pages.widgets.retraining import train_again
from pages.widgets.scores import Figure
from pages.widgets.task_page import View, task_page

_TITLES = {metric.key: metric.title for metric in TRANSLATE.metrics}
_MOST_WITHOUT_ZOOM = 30  # Pieces of the input, or of the output.


def headline(run: StoredRun, results: TranslationResults) -> list[Figure]:
    metrics, unseen = results.metrics, f"of {len(results.translated):,} that it had not seen"
    figures = [
        Figure(f"{metrics['exact_match']:.1%}", "come out exactly right", unseen),
        Figure(
            f"{metrics['chrf']:.1f}",
            "out of 100 for letters in common with the right answer",
            "papers call it chrF",
        ),
    ]
    in_words = Figure(
        f"{metrics['bleu']:.1f}", "out of 100 for runs of words in common", "papers call it BLEU"
    )
    return figures + [in_words] * (metrics["bleu"] > 0)


def translate(run: StoredRun, results: TranslationResults) -> None:
    example = results.translated.iloc[len(results.translated) // 2]["source"]
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        typed = inputs.lines("A text to translate", "text", example[:2000], 2000, height=68)
        hint = "The width of beam search. With 1, it always takes the likeliest next token."
        beam = inputs.slider("Drafts to weigh", "beam", 5, (1, 10), help=hint, width=200)
    first_line = next(filter(str.strip, typed.split("\n")), "")
    with st.spinner("Translating…"):
        lines, warnings = results.translate(typed, beam)
        weights = results.model.attention(first_line, beam)
    with st.container(border=True):
        text.paragraph("\n".join(lines))
    text.warnings(warnings)
    if weights is None:
        st.caption("This model has no attention to draw.")
        return
    st.caption(
        "Where it looked: the input runs along the top, and each row is a piece that it wrote. A "
        "peak may lie just beside a word, as a piece is read with its neighbours. ␣ is a space."
    )
    if max(weights.shape) <= _MOST_WITHOUT_ZOOM:
        text.weight_grid(weights, "The attention matrix")
    else:
        height = min(110 + 26 * len(weights), 1400)
        charts.show(charts.heat_map(weights), "The attention matrix", "attention", height)


def examples(run: StoredRun, results: TranslationResults) -> None:
    table = results.translated
    if inputs.toggle("Only those that differ from the right answer", "differ"):
        table = table[table["translation"] != table["target"]]
    tables.show(table, "Held-out pairs with the model's translations")
    st.caption("The model did not train on these.")


def by_length(run: StoredRun, results: TranslationResults) -> None:
    name = inputs.menu("Score", "score", _TITLES, "chrf", width=200)
    table = results.scores_by_length().pivot(index="length", columns="model", values=name)
    table = table.rename(columns=run.spec.titles())
    figure = charts.lines(table, "The input's characters", _TITLES[name], "lines+markers")
    charts.show(figure, "Each model's score by the input's length", "lengths", 380)
    st.caption(
        "Each point is an equal share of the held-out pairs. Without attention the whole input "
        "must fit into one vector, so long inputs usually suffer most."
    )


def rewards(run: StoredRun, results: TranslationResults) -> None:
    if REINFORCE.key in run.manifest.models:
        _before_and_after(results.of(REINFORCE.key))
    learners = (run.spec.model(key).learns_from_scratch for key in run.manifest.models)
    if run.manifest.is_active or not any(learners):
        st.caption("This needs a finished run with a network that was trained from scratch.")
        return
    st.caption(
        "Training so far was told the right token at every step. Reinforcement learning lets the "
        "best network write whole outputs, and tells it only their scores."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reward = st.selectbox("Reward", _TITLES, 1, _TITLES.__getitem__, width=160)
        minutes = st.number_input("Minutes at most", 0.1, 10_080.0, 2.0, 1.0, "%g", width=160)
        if st.button("Fine-tune by reward", icon=":material/trophy:"):
            # The first training's options, such as its learning rate, would not suit this one.
            options = REINFORCE.options.parse({"reward": reward, "minutes": minutes})
            train_again(run, results, ", fine-tuned", options.model_dump(), [REINFORCE.key])


def _before_and_after(results: TranslationResults) -> None:
    with st.container(horizontal=True, gap="medium"):
        for metric in TRANSLATE.metrics:
            before, after = results.metrics[f"{metric.key}_before"], results.metrics[metric.key]
            points = (after - before) * (100 if metric.is_share else 1)
            change = f"{points:+.1f} from {metric.format(before)}"
            st.metric(f"Held-out {metric.title}", metric.format(after), change, width="content")
    if (table := results.rewards.set_index("step")).empty:  # It resumed at its very end.
        return
    title = f"Reward: {_TITLES[results.reward()]}, from 0 to 1"
    charts.show(charts.lines(table, "Step", title), "The reward during fine-tuning", "rewards")
    st.caption(
        "The rewards are on training pairs. As randomly drawn outputs catch up with greedy ones, "
        "the network is growing surer. Only the held-out scores say whether it is growing better."
    )


def take_away(run: StoredRun, results: TranslationResults) -> None:
    hint = "A text on each line, or a table, which gains a column."
    downloads.apply_to_upload(
        run,
        results,
        "Translate a file",
        hint,
        "translated",
        has_text_column=False,
        more_choices=["target_column" if results.settings.reverse else "source_column"],
        own_format=("text", "txt"),
    )
    downloads.export_button(run, results, "Leaderboard (CSV)", "leaderboard.csv")


tabs: dict[str, View[TranslationResults]] = {
    "Translate": translate,
    "Examples": examples,
    "By length": by_length,
    "Rewards": rewards,
    "Models": scores.leaderboard,
}
task_page(TRANSLATE, TranslationResults, headline=headline, tabs=tabs, take_away=take_away)
