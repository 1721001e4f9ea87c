import streamlit as st

from core.analysis.intervals import wilson_interval
from core.classify.model import Explainer
from core.classify.scores import by_class, confusion, mistakes
from core.runs.run import Run
from pages.widgets import charts, downloads, scores, text
from pages.widgets.task_page import task_page

NOTHING_HELD_OUT = "No texts were held out, so there is nothing to show here."


def summary(run: Run, model: str) -> None:
    trained = run.trained(model)
    board, held_out = trained.leaderboard(), len(trained.table("validation"))
    if held_out:
        intervals = [wilson_interval(accuracy, held_out) for accuracy in board["accuracy"]]
        board["interval"] = [f"{low:.1%} to {high:.1%}" for low, high in intervals]
        st.markdown(
            f"**{trained.spec.key}** did best: right on **{trained.metrics['accuracy']:.1%}** of "
            f"{held_out:,} held-out texts. On more texts like these, expect {board['interval'][0]}."
        )
    scores.score_table(run.spec, board, {"interval": "Accuracy, 95% interval"})
    st.caption(run.spec.scores_help)


def confusions(run: Run, model: str) -> None:
    predictions = run.trained(model).table("validation")
    if predictions.empty:
        st.caption(NOTHING_HELD_OUT)
        return
    counts = confusion(predictions)
    with st.grid(2, min_column_width=340):
        height = min(260 + 25 * len(counts), 800)
        charts.show(charts.confusion_matrix(counts), "The confusion matrix", "confusion", height)
        scores.table_with_shares(by_class(predictions), ["precision", "recall", "f1"], "By class")
    st.caption(
        "Each row shows where the held-out texts of one true label went. The diagonal is right; "
        "any other large cell is a pair of labels that the model mixes up."
    )


def wrong_answers(run: Run, model: str) -> None:
    predictions = run.trained(model).table("validation")
    if predictions.empty:
        st.caption(NOTHING_HELD_OUT)
        return
    wrong = mistakes(predictions)
    st.caption(
        f"Wrong on {len(wrong):,} of {len(predictions):,} held-out texts, the most confident "
        "first. Near the top, it is often the label that is wrong."
    )
    shown = wrong[["label", "predicted", "confidence", "text"]]
    scores.table_with_shares(shown, ["confidence"], "Mistakes")


def try_text(run: Run, model: str) -> None:
    with st.form("try", border=False):
        typed = st.text_area(
            "A text to classify", height=80, max_chars=20_000, key=f"{run.id}-text"
        )
        st.form_submit_button("Classify", type="primary")
    if not typed.strip():
        return
    st.caption("Blue words speak for a model's answer; orange, underlined ones speak against it.")
    for key in run.trained().leaderboard()["model"]:
        trained = run.trained(key)
        with st.card(key, border=True), st.spinner("Asking…"):
            answer = run.ask(typed, key)
            if answer.note:
                text.warnings([answer.note])
                continue
            labels, words = st.columns([1, 2])
            top = [(str(label), float(share)) for label, share in answer.rows[:3]]
            labels.html("".join(text.bar(label, share, f"{share:.0%}") for label, share in top))
            with words:
                if isinstance(trained.model, Explainer):
                    text.highlighted(trained.model.explain(typed, top[0][0]))
                    st.caption(f"By {trained.model.explanation_method}.")
                else:
                    st.caption("It does not read the text.")


def take_away(run: Run, model: str) -> None:
    hint = "A table with a column of texts. It comes back with a label and a confidence for each."
    downloads.apply_to_upload(run, model, f"Label a new file with {model}", hint, "labelled")
    with st.container(horizontal=True):
        downloads.export_button(run, model, "Leaderboard (XLSX)", "leaderboard.xlsx")
        downloads.export_button(run, model, "Leaderboard (CSV)", "leaderboard.csv")


task_page(
    "classify",
    summary=summary,
    tabs={"Confusion": confusions, "Mistakes": wrong_answers, "Try a text": try_text},
    take_away=take_away,
)
