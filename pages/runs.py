"""The page of all runs, where they are opened, compared, renamed, deleted and uploaded."""

import streamlit as st

from core.config import config
from core.runs.comparison import compare
from core.runs.run import StoredRun
from core.samples.runs import sample_of
from core.tasks.catalogue import TASKS
from pages.widgets import address, charts, downloads, inputs, scores, shell, tables, text, visitors
from pages.widgets.labels import field_label

PAGE_SIZE = 20
BADGES = {
    "queued": "gray",
    "running": "blue",
    "done": "green",
    "cancelled": "orange",
    "failed": "red",
}

workspace = shell.workspace()
address.enter("runs")


def run_card(run: StoredRun) -> None:
    manifest = run.manifest
    metric = manifest.ranking
    made = "A sample" if sample_of(run.id) else f"{manifest.created.astimezone():%d %b %Y, %H:%M}"
    facts = [run.spec.title, made]
    if manifest.best:
        score = manifest.metrics[manifest.best].get(metric.key) if metric else None
        facts.append(
            run.spec.model(manifest.best).title
            + (f": {metric.title} {metric.format(score)}" if metric and score else "")
        )
    with st.container(
        border=True, horizontal=True, vertical_alignment="center", key=f"run-{run.id}"
    ):
        with st.container(gap="xxsmall", width=520):
            badge = f":{BADGES[manifest.status]}-badge[{manifest.status}]"
            st.markdown(f"{shell.ICONS[manifest.task]} **{text.plain(manifest.name)}** {badge}")
            st.caption(" · ".join(facts))
        if st.button("Open", key=f"{run.id}-open", type="primary"):
            shell.open_run(manifest.task, run.id)
        with (
            st.popover("Rename", key=f"{run.id}-{hash(manifest.name)}"),
            st.form(f"{run.id}-rename", border=False),
        ):
            name = st.text_input("Name", manifest.name, max_chars=120)
            if st.form_submit_button("Save"):
                if name.strip():
                    run.rename(name)
                    st.rerun()
                st.caption("A run needs a name.")
        if manifest.models:
            downloads.zip_button(run, "Run")
        offer_to_delete(run.id)


def offer_to_delete(run_id: str) -> None:
    """Ask twice before deleting, so that a second click cannot reach the run that moves up."""
    with st.popover("Delete", key=f"{run_id}-deleting"):
        st.caption("Its uploaded files go too, unless another run uses them.")
        st.button(
            "Delete it for good", f"{run_id}-delete", on_click=workspace.discard, args=(run_id,)
        )


def listing(runs: list[StoredRun]) -> None:
    page = st.pagination(-(-len(runs) // PAGE_SIZE)) if len(runs) > PAGE_SIZE else 1
    for run in runs[(page - 1) * PAGE_SIZE :][:PAGE_SIZE]:
        run_card(run)


def comparison(runs: list[StoredRun]) -> None:
    finished = {run.id: run for run in runs if run.manifest.models}
    names = text.run_labels(finished.values())
    chosen = inputs.several("Runs to compare", "compare", names, [])
    for task in TASKS.values():
        group = {
            names[key]: finished[key] for key in chosen if finished[key].manifest.task == task.key
        }
        if not group:
            continue
        st.subheader(task.title, anchor=False)
        compared = compare(group)
        if not compared.same_data:
            text.warnings(
                ["These runs had different files or splits, so their scores are not comparable."]
            )
        scores.score_table(task, compared.scores)
        if len(compared.figures):
            figures = compared.figures.replace(task.titles()).rename(columns={"figure": "Figure"})
            tables.show(figures, "Each run's results", has_titles=True, most_height=900)
        if len(differences := compared.differences):
            parts = (name.rpartition(".") for name in differences.pop("option"))
            labels = [
                field_label(n) + (f" of {task.model(k).title}" if k else "") for k, _, n in parts
            ]
            differences.insert(0, "Option", labels)
            tables.show(differences, "Options that differ", has_titles=True)
        if compared.curves:
            charts.show(charts.loss_curves(compared.curves), "The runs' losses", key=task.key)


def upload() -> None:
    limit = config().max_run_mb
    file = st.file_uploader("A run's ZIP, as downloaded from here", "zip", max_upload_size=limit)
    if file and st.session_state.get("imported") != file.file_id:
        with text.refusals_shown():
            run = workspace.run(workspace.import_run(file.name, file.getvalue()))
            st.session_state["imported"] = file.file_id
            shell.open_run(run.manifest.task, run.id)


st.title("Runs", anchor=False)
st.caption("Everything that you have trained. A run holds its models, scores and data.")
all_runs, broken = workspace.runs()
views = ["Your runs", "Compare", "Upload a run"]
listed, side_by_side, uploaded = st.tabs(
    views, key=address.key("view", views[0], views), on_change="rerun"
)
with listed:
    if not all_runs:
        st.info("No runs yet. Drop a file on the Home page, or open a sample from there.")
    with text.refusals_shown():
        listing(all_runs)
    for run_id, problem in broken.items():
        with st.container(key=f"run-{run_id}"):
            text.refusal(problem)
            offer_to_delete(run_id)
with side_by_side, text.refusals_shown():
    comparison(all_runs)
with uploaded:
    upload()
if config().hosted:
    visitors.account(workspace)
