import datetime
import random

import openpyxl

import core
from core.tasks.classify.label_sets import cells_of as cells_of_mask
from tests import fixtures

HEADER = ("text", "label")


def written(tmp_path, rows, header=HEADER, name="t.csv"):
    return fixtures.write_csv(tmp_path / name, [header, *rows])


def read(tmp_path, rows, header=HEADER, **values):
    return fixtures.read("classify", written(tmp_path, rows, header), values=values)


def trained(tmp_path, rows, models="naive-bayes", header=HEADER, out="run", **options):
    path = written(tmp_path, rows, header)
    return core.train("classify", path, out=tmp_path / out, models=models, options=options)


def retrained(run, path, out="again", **options):
    out = run.folder.with_name(out)
    return core.train("classify", path, out=out, from_run=run.folder, options=options)


def labels_of(data):
    return dict(
        zip(data.rows.texts, cells_of_mask(data.truth(data.rows), data.labels), strict=True)
    )


def folds_of(data):
    return dict(zip(data.rows.texts, data.fold.tolist(), strict=True))


def mixed_rows(count=300, seed=0):
    """Give each text the words of one topic or two, and list those topics."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        topics = sorted(rng.sample(sorted(fixtures.TOPICS), rng.choice([1, 1, 2])))
        words = [word for topic in topics for word in rng.sample(fixtures.TOPICS[topic], 3)]
        rows.append((" ".join(rng.sample(words, len(words))), topics))
    return rows


def in_cells(rows, separator="; "):
    return [(text, separator.join(topics)) for text, topics in rows]


def workbook(tmp_path, rows):
    """Write the rows among a title, a blank row, formats, totals and another sheet."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Tickets"
    for row in (["Tickets of March"], [], ["zip", "text", "label", "opened", "share", "paid"]):
        sheet.append(row)
    for n, (text, label) in enumerate(rows):
        if n == 4:
            sheet.append([])
        sheet.append(
            [650 + n, text, label, datetime.date(2026, 3, 1 + n % 28), n / 100, n % 2 == 0]
        )
        for column, form in (("A", "00000"), ("D", "dd mmm yyyy"), ("E", "0%")):
            sheet[f"{column}{sheet.max_row}"].number_format = form
    sheet.append(["Total", None, None, None, f"=SUM(E4:E{sheet.max_row})"])
    book.create_sheet("Notes").append(["Rows", "=COUNTA(Tickets!B:B)"])
    book.save(path := tmp_path / "tickets.xlsx")
    return path


def cells_of(path):
    return {
        (sheet.title, cell.coordinate): (cell.value, cell.data_type, cell.number_format)
        for sheet in openpyxl.load_workbook(path)
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None
    }
