"""Small tables, and runs on them that need no subprocess."""

from core.data.journal import JOURNAL, Journal
from core.model import Context
from core.runs import store
from core.runs.manifest import Manifest
from core.runs.reading import FolderStore
from core.runs.request import Request
from core.tasks.contract import Inputs
from tests import fixtures


def files_of(folder, *tables):
    return [fixtures.write_csv(folder / f"{n}.csv", rows) for n, rows in enumerate(tables)]


def named(*titles):
    return [[["name"], *([title] for title in table)] for table in titles]


def tables_of(folder, *tables):
    return fixtures.read("match", *files_of(folder, *tables)).tables


def titled(folder, *titles):
    return tables_of(folder, *named(*titles))


def trained_on(folder, files, labels=(), earlier=None, **values):
    """Return the results of the self-taught model, stored as a run stores them."""
    journal = (earlier.journal.path,) if earlier else ()
    inputs = Inputs(tuple(files), labels=tuple(labels), journal=journal)
    request = Request(task="match", inputs=inputs, values=values)
    task, spec = request.open_task(), request.spec.model("self-taught")
    data = task.read(inputs)
    model = spec.load().fit(data, spec.options(), Context())
    run = folder / f"run-{len(list(folder.glob('run-*')))}"
    run.mkdir()
    store.save(run / store.SHARED_TABLES, task.tables(data))
    store.save(run / spec.key, task.evaluate(model, data).tables, model.state())
    Journal(run / JOURNAL).append(data.journal)
    return FolderStore(run, Manifest(name="run", task="match")).results(spec.key)


def matched(folder, *tables, **values):
    return trained_on(folder, files_of(folder, *tables), **values).linkage


def pairs_in(table):
    return sorted(map(tuple, table[["left", "right"]].to_numpy().tolist()))


def matches_of(linkage):
    return pairs_in(linkage.pairs.query("is_match == 1"))
