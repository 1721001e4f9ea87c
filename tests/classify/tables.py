import core
from tests import fixtures

HEADER = ("text", "label")


def written(tmp_path, rows, header=HEADER, name="t.csv"):
    return fixtures.write_csv(tmp_path / name, [header, *rows])


def read(tmp_path, rows, header=HEADER, **values):
    return fixtures.read("classify", written(tmp_path, rows, header), values=values)


def trained(tmp_path, rows, models="naive-bayes", header=HEADER, out="run", **options):
    path = written(tmp_path, rows, header)
    return core.train("classify", path, out=tmp_path / out, models=models, options=options)


def labels_of(data):
    return dict(zip(data.rows.texts, (data.labels[n] for n in data.rows.y), strict=True))


def folds_of(data):
    return dict(zip(data.rows.texts, data.fold.tolist(), strict=True))
