import streamlit as st

from core.runs.run import StoredRun
from core.tasks.spec import Ability
from core.tasks.translate.applying import troubles
from core.tasks.translate.catalogue import TRANSLATE
from core.tasks.translate.task import lengths_compared
from pages.widgets import charts, downloads, scores, text
from pages.widgets.carry_on import carry_on
from pages.widgets.task_page import task_page

_METRICS = {metric.key: metric for metric in TRANSLATE.metrics}
_REINFORCE = "reinforce"


def summary(run: StoredRun, model: str) -> None:
    scores.score_table(run.spec, run.results().leaderboard())
    st.caption(run.spec.scores_help)


def translate(run: StoredRun, model: str) -> None:
    trained = run.results(model)
    table = trained.table("translated")
    example, key = table.iloc[len(table) // 2], f"{run.id}-asked"
    with st.form("translate", border=False):
        typed = st.text_area("A text to translate", example["source"], 80, 2000)
        with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
            hint = "How many outputs are kept in the running. 1 is greedy search."
            beam = st.slider("Beam", 1, 10, 5, help=hint, width=240)
            if st.form_submit_button("Translate", type="primary"):
                st.session_state[key] = True
    if not st.session_state.get(key):
        with st.container(border=True):
            text.paragraph(example["translation"])
        st.caption("Press Translate to see where the model looks as it writes.")
        return
    lines = typed.split("\n")
    with st.spinner("Translating…"):
        translations = trained.model.translate(lines, beam)
        weights = trained.model.attention(next(filter(str.strip, lines), ""), beam)
    with st.container(border=True):
        text.paragraph("\n".join(own.text for own in translations))
    text.warnings(troubles(translations, "line", range(1, len(lines) + 1)))
    if weights is None:
        st.caption("This model has no attention to draw.")
        return
    height = min(110 + 26 * len(weights), 1400)
    charts.show(charts.heat_map(weights), "The attention matrix", "attention", height)
    st.caption(
        "Each row is a unit that was written, and shows where in the input the decoder looked. The "
        "encoder's state at a unit also knows its neighbours, so it may look just beside a word."
    )


def examples(run: StoredRun, model: str) -> None:
    table = run.results(model).table("translated")
    if st.toggle("Only those that differ from the right answer", key=f"{run.id}-differ"):
        table = table[table["translation"] != table["target"]]
    st.dataframe(table, hide_index=True, alt="Held-out pairs with the model's translations")
    st.caption("The model did not train on these.")


def by_length(run: StoredRun, model: str) -> None:
    name = st.segmented_control(
        "Score",
        _METRICS,
        default="chrf",
        required=True,
        format_func=lambda key: _METRICS[key].title,
    )
    table = lengths_compared(run.results()).pivot(index="length", columns="model", values=name)
    figure = charts.lines(table, "The input's characters", _METRICS[name].title, "lines+markers")
    charts.show(figure, "Each model's score by the input's length", "lengths", 380)
    st.caption(
        "Each point is an equal share of the held-out pairs. Without attention the whole input "
        "must fit into one vector, so long inputs usually suffer most."
    )


def rewards(run: StoredRun, model: str) -> None:
    if _REINFORCE in run.manifest.models:
        _before_and_after(run)
    learners = (Ability.LEARNS in run.spec.model(key).abilities for key in run.manifest.models)
    if run.manifest.is_active or not any(learners):
        st.caption("This needs a finished run with a network.")
        return
    st.caption(
        "Training so far was told the right unit at every step. Reinforcement learning lets the "
        "best network write whole outputs, and tells it only their scores."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reward = st.selectbox("Reward", _METRICS, 1, lambda key: _METRICS[key].title, width=160)
        minutes = st.number_input("Minutes at most", 0.1, 10_080.0, 2.0, 1.0, "%g", width=160)
        if st.button("Fine-tune by reward", icon=":material/trophy:"):
            source, target = run.results().table("files").columns
            sides = {"source_column": source, "target_column": target, "reverse": False}
            # The first training's options, such as its learning rate, would not suit this one.
            options = dict(run.spec.model(_REINFORCE).options()) | {
                "reward": reward,
                "minutes": minutes,
            }
            carry_on(run, sides | options, ", fine-tuned", [_REINFORCE])


def _before_and_after(run: StoredRun) -> None:
    trained = run.results(_REINFORCE)
    with st.container(horizontal=True, gap="medium"):
        for key, metric in _METRICS.items():
            before, after = trained.metrics[f"{key}_before"], trained.metrics[key]
            points = (after - before) * (100 if metric.is_share else 1)
            change = f"{points:+.1f} from {metric.format(before)}"
            st.metric(f"Held-out {metric.title}", metric.format(after), change, width="content")
    if (table := trained.table("rewards").set_index("step")).empty:  # It resumed at its very end.
        return
    title = f"Reward: {_METRICS[trained.options.reward].title}, from 0 to 1"
    charts.show(charts.lines(table, "Step", title), "The reward during fine-tuning", "rewards")
    st.caption(
        "The rewards are on training pairs. Draws closing on the greedy outputs show the network "
        "growing surer, which is not the same as better: the held-out scores say that."
    )


def take_away(run: StoredRun, model: str) -> None:
    hint = "A text on each line, or a table, which gains a column."
    downloads.apply_to_upload(
        run,
        model,
        "Translate a file",
        hint,
        "translated",
        has_text_column=False,
        more_choices=["target_column" if run.manifest.settings["reverse"] else "source_column"],
        own_format=("text", "txt"),
    )
    downloads.export_button(run, model, "Leaderboard (CSV)", "leaderboard.csv")


task_page(
    "translate",
    summary=summary,
    tabs={"Translate": translate, "Examples": examples, "By length": by_length, "Rewards": rewards},
    take_away=take_away,
)
