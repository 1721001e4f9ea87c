"""A run's ZIPs, each of which says whether it holds texts, and the page of one that holds none."""

import pandas as pd
import streamlit as st

from core.runs.run import StoredRun
from core.tasks.results import Results, StandsAlone
from pages.widgets import downloads, inputs, scores, tables, text


def buttons(run: StoredRun, results: Results) -> None:
    has_texts = run.manifest.has_texts
    with st.container(horizontal=True):
        downloads.export_button(run, results, "Report (HTML)", "report.html")
        downloads.zip_button(run)
        if has_texts and results.answers_without_texts:
            label, hint = "Model without my texts (ZIP)", "It opens on the Runs page, and answers."
            downloads.export_button(run, results, label, "model-without-texts.zip", "model", hint)
        if isinstance(results, StandsAlone) and results.can_stand_alone:
            label, hint = "Model for a programmer (ZIP)", "It runs in Python, without Wordbench."
            downloads.export_button(run, results, label, "standalone.zip", "standalone", hint)
    if has_texts:
        said = "The report quotes your texts, and the whole run contains them: share those only as "
        said += "you would share the texts."
        st.caption(said + " A model alone has their vocabulary." * results.answers_without_texts)


def without_texts(run: StoredRun, results: Results) -> None:
    st.info("This model was exported without the texts that it learnt from. It can still answer.")
    if results.metrics:
        scores.score_table(run.spec, results.leaderboard())
    if (typed := inputs.lines("Ask it", "text")).strip():
        with text.refusals_shown():
            answer = results.ask(typed)
            text.notes(filter(None, [answer.note]))
            rows = pd.DataFrame(answer.rows).rename(
                columns={0: "answer", 1: "tag" if run.manifest.task == "tag" else "score"}
            )
            tables.show(rows.round(4), "The answer")
    st.header("Take away", anchor=False)
    hint = "Your file comes back with the model's answers in it."
    downloads.apply_to_upload(run, results, "Put it to work on a file", hint, "answered")
