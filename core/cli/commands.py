"""The commands and their flags. Results go to standard output, and all else to standard error."""

import io
import json
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from core import api
from core.cli import launcher, terminal
from core.compute.device import BRIEF_SPINNING
from core.compute.memory import collect_garbage_seldom
from core.config import VERSION
from core.errors import InputError, Notices, OutputWarning
from core.runs.run import StoredRun
from core.tasks.catalogue import TASKS
from core.tasks.results import Answer, Results
from core.tasks.spec import TaskSpec

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]
OneModel = Annotated[str | None, typer.Option(metavar="KEY", help="The best one by default.")]
Output = Annotated[Path, typer.Option(metavar="OUT", help="Its extension picks the format.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.callback(invoke_without_command=True)
def open_app(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(help="The app's port; 8501 by default.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A workbench for text. With no command, it opens the app."""
    if version:
        print(f"wordbench {VERSION}")
    elif context.invoked_subcommand is None:
        launcher.serve(port, browser)


def _add_training_command(task: TaskSpec) -> None:
    def files_option(key: str) -> object:
        help_text = next((role.help for role in task.file_roles if role.key == key), None)
        return typer.Option(metavar="FILE", help=help_text, hidden=help_text is None)

    @app.command(task.key, help=task.summary)
    def train(
        files: Annotated[list[Path], typer.Argument(metavar="FILE...", help=task.files_help)],
        out: Annotated[Path, typer.Option(metavar="RUN", help="A new folder for the run.")],
        model: Annotated[
            list[str] | None, typer.Option(metavar="KEY", help="The recommended ones by default.")
        ] = None,
        valid: Annotated[list[Path] | None, files_option("valid")] = None,
        test: Annotated[list[Path] | None, files_option("test")] = None,
        labels: Annotated[list[Path] | None, files_option("labels")] = None,
        queries: Annotated[list[Path] | None, files_option("queries")] = None,
        links: Annotated[list[Path] | None, files_option("links")] = None,
        vectors: Annotated[
            Path | None, typer.Option(metavar="RUN", help="Start networks from its word vectors.")
        ] = None,
        from_run: Annotated[
            Path | None,
            typer.Option("--from", metavar="RUN", help="Take its models, options and decisions."),
        ] = None,
        assignments: Annotated[
            list[str] | None,
            typer.Option(
                "--set", metavar="[MODEL.]NAME=VALUE", help=f"See `wordbench models {task.key}`."
            ),
        ] = None,
    ) -> None:
        with terminal.TrainingDisplay(out) as progress:
            api.train(
                task.key,
                files,
                out=out,
                models=model or (),
                valid=valid or (),
                test=test or (),
                labels=labels or (),
                queries=queries or (),
                links=links or (),
                vectors=vectors,
                from_run=from_run,
                options=dict(map(_assignment, assignments or ())),
                progress=progress,
            )
        terminal.scores(StoredRun(out).manifest)


for _task in TASKS.values():
    _add_training_command(_task)


@app.command(context_settings={"ignore_unknown_options": True})  # A text may start with a minus.
def ask(
    run: RunFolder, text: Annotated[str, typer.Argument(metavar="TEXT")], model: OneModel = None
) -> None:
    """Answer one question."""
    _print_answer(_warned_if_unfit(StoredRun(run).results(model)).ask(text))


def _warned_if_unfit(results: Results) -> Results:
    terminal.notices([], filter(None, [results.unfit()]))
    return results


@app.command()
def answer(
    source: Annotated[Path, typer.Argument(metavar="RUN|FILE", help="A search run, or a text.")],
    question: Annotated[str, typer.Argument(metavar="QUESTION")],
    model: OneModel = None,
) -> None:
    """Mark the answer to a question in a search run's passages, or in one text."""
    from core.tasks.search import answers
    from core.tasks.search.results import SearchResults

    if source.is_dir():
        found = StoredRun(source).results_as(SearchResults, model).answer(question)
    else:
        found = answers.from_file(source, question)
    _print_answer(answers.printed(found))


@app.command()
def score_answers(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Questions in SQuAD's format.")],
    run: Annotated[
        Path | None,
        typer.Option("--run", metavar="RUN", help="Search it, in place of the given passages."),
    ] = None,
    model: OneModel = None,
    to: Annotated[Path | None, typer.Option(metavar="OUT", help="For every answer.")] = None,
) -> None:
    """Score the reader by exact match and F1."""
    from core.files.write import refuse_overwriting, table_format, write_table
    from core.tasks.search import answers
    from core.tasks.search.results import SearchResults

    if to:
        table_format(to)  # Refuses a wrong name before the wait.
        refuse_overwriting(to, [file])
    with terminal.progress_bar("Reading") as report:
        if run:
            table = StoredRun(run).results_as(SearchResults, model).score_answers(file, report)
        else:
            table = answers.scored(file, None, report)
    if to:
        with _output_warnings_printed():
            write_table(table, to)
    print(Answer([(name, float(table[name].mean())) for name in ("exact_match", "f1")]))


def _print_answer(answer: Answer) -> None:
    if answer.note:
        print(terminal.printable(answer.note), file=sys.stderr)
    print(terminal.printable(str(answer)))


@app.command()
def apply(
    run: RunFolder,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    to: Output,
    model: OneModel = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Encoding, sheet, header or columns."),
    ] = None,
) -> None:
    """Put a model to work on whole files."""
    opened, notices = StoredRun(run), Notices()
    opened.check_output(to, files)
    results = _warned_if_unfit(opened.results(model))
    applied = opened.apply(tuple(files), notices, model, dict(map(_assignment, assignments or ())))
    terminal.notices(notices.notes, notices.warnings)
    with _output_warnings_printed():
        results.write_applied(applied, to)


@contextmanager
def _output_warnings_printed() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        yield
    ours = (str(warning.message) for warning in caught if warning.category is OutputWarning)
    terminal.notices([], ours)


@app.command()
def table(
    run: RunFolder,
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="For a run that holds texts: keyness, groups, concordance, trend, collocates, "
            "neighbours, changes or moved. For topics, also over-time. For a language model: "
            "neighbours, filters, gates or gains.",
        ),
    ],
    words: Annotated[
        str | None, typer.Argument(metavar="[WORDS]", help="A word, a phrase or a pattern.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="It gives the groups.")] = None,
    first: Annotated[
        list[str] | None, typer.Option(metavar="GROUP", help="The first side, or a filter.")
    ] = None,
    second: Annotated[
        list[str] | None, typer.Option(metavar="GROUP", help="The rest by default.")
    ] = None,
    periods: Annotated[
        str | None, typer.Option(help="year, decade, 25 years, or eras as in “War: 1939-1945”.")
    ] = None,
    sort: Annotated[str | None, typer.Option(help="document, left, match or right.")] = None,
    terms: Annotated[str | None, typer.Option(help="all, words or phrases.")] = None,
    function_words: Annotated[bool, typer.Option(help="List words such as “the” too.")] = False,
    model: OneModel = None,
    to: Annotated[
        Path | None, typer.Option(metavar="OUT", help="A table, or .html for its chart too.")
    ] = None,
) -> None:
    """Print or write a table about a run's words, such as a concordance."""
    choices = {"by": by, "first": first, "second": second, "periods": periods, "sort": sort}
    values = {"words": words, "terms": terms, "function_words": function_words or None, **choices}
    with _output_warnings_printed():
        section = StoredRun(run).section(name, values, model, to)
    terminal.notices([f"{section.title}. {section.text}"], [])
    if to is None and section.table is not None:
        print(
            terminal.printable(section.table.to_csv(sep="\t", index=False, float_format="%.4g")),
            end="",
        )


@app.command()
def export(
    run: RunFolder,
    to: Output,
    model: OneModel = None,
    file_format: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="methods, for any run. model, for a ZIP of one model without its texts. "
            "For vectors: word2vec, word2vec-binary, glove, fasttext, "
            "projector, projector-words, neighbours, scores, stability or shifts. "
            "For classifiers: suspects, corrected, queue, labelled, or standalone for a ZIP that "
            "runs without Wordbench. "
            "For matching: products. "
            "For search: trec, qrels or judgements. For topics: shares. For tagging: tagged.",
        ),
    ] = None,
) -> None:
    """Write the run's own result, its report (.html) or the run or one model (.zip)."""
    with _output_warnings_printed():
        StoredRun(run).export(to, model, file_format)


@app.command()
def serve(
    run: RunFolder,
    model: OneModel = None,
    host: Annotated[str, typer.Option(help="The address to listen at.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free one.")] = 8000,
) -> None:
    """Answer over HTTP: POST JSON to /ask or /apply."""
    from core.cli import serving

    serving.serve(StoredRun(run), model, host, port)


@app.command()
def stop(run: RunFolder) -> None:
    """End a run that is training, and keep its network's best weights so far."""
    if not (opened := StoredRun(run)).manifest.is_active:
        raise InputError(run.name, "it is not training", "There is nothing to stop.")
    opened.job.stop()
    opened.job.wait()


@app.command()
def resume(run: RunFolder) -> None:
    """Finish a run that was cancelled or interrupted, from its last checkpoint."""
    with terminal.TrainingDisplay(run) as progress:
        api.Run(run).resume(progress=progress)
    terminal.scores(StoredRun(run).manifest)


@app.command()
def show(run: RunFolder, as_json: AsJson = False) -> None:
    """Print a run's manifest."""
    manifest = StoredRun(run).current_manifest()
    if as_json:
        print(manifest.model_dump_json(indent=2))
    else:
        terminal.summary(manifest)


@app.command()
def models(
    task: Annotated[str | None, typer.Argument(metavar="[TASK]")] = None, as_json: AsJson = False
) -> None:
    """List the models. For one task, list its settings and their options too."""
    if as_json:
        print(json.dumps(api.models(task), indent=2))
    else:
        terminal.catalogue(task)


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set {text}", "it has no value", "Write it as NAME=VALUE.")
    return name.strip(), value


def main() -> None:
    os.environ.update(BRIEF_SPINNING | os.environ)
    collect_garbage_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A pipe on Windows would default to cp1252.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="wordbench")
    except InputError as refusal:
        print(terminal.printable(str(refusal)), file=sys.stderr)
        sys.exit(2)
    except RuntimeError as failure:
        print(terminal.printable(str(failure)), file=sys.stderr)
        sys.exit(1)
