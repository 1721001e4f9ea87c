import random
from collections import Counter

import pytest

from core.errors import InputError
from tests import fixtures
from tests.tasks.classify.tables import folds_of, read, trained, written


def unrelated(count, labels="ab", words=14):
    rng = random.Random(0)
    texts = (" ".join(f"w{rng.randrange(9999)}" for _ in range(words)) for _ in range(count))
    return [(text, labels[n % len(labels)]) for n, text in enumerate(texts)]


def test_a_sorted_file_splits_as_a_shuffled_one(tmp_path):
    rows = fixtures.topic_rows()
    by_label = sorted(rows, key=lambda row: row[1])
    assert folds_of(read(tmp_path, rows)) == folds_of(read(tmp_path, by_label))
    assert folds_of(read(tmp_path, rows)) != folds_of(read(tmp_path, rows, seed=1))


def test_every_class_is_divided_evenly(tmp_path):
    data = read(tmp_path, unrelated(200, "aaab"))
    assert Counter(data.held_out.y.tolist()) == {0: 30, 1: 10}
    data = read(tmp_path, unrelated(200, "aaab"), folds=5)
    assert sorted(Counter(zip(data.rows.y, data.fold, strict=True)).values()) == [10] * 5 + [30] * 5
    assert data.is_scored.all()


@pytest.mark.parametrize("values", [{}, {"folds": 4}])
def test_repeats_and_near_repeats_never_straddle_a_split(tmp_path, values):
    changes = [str, str.upper, "Re: {}".format, lambda text: text[:-1] + "x thanks"]
    rows = unrelated(60)
    data = read(tmp_path, [(c(text), label) for text, label in rows for c in changes], **values)
    fold = folds_of(data)
    assert all(len({fold[change(text)] for change in changes}) == 1 for text, _ in rows)
    assert len(set(data.rows.groups)) == 60


def test_texts_that_all_follow_one_template_are_still_split(tmp_path):
    template = "dear team I am writing to you about the order that I placed with your shop, number"
    data = read(tmp_path, [(f"{template} {n}", "ab"[n % 2]) for n in range(100)])
    assert data.is_scored.sum() == 20
    assert "one template" in data.notices.warnings[0]


def test_a_split_by_date_holds_out_the_latest_but_scores_no_repeat(tmp_path):
    rows = [
        (text, label, f"{1 + n % 25}/{1 + n // 25}/2026")
        for n, (text, label) in enumerate(unrelated(99))
    ]
    rows.append((rows[0][0].upper(), "a", "28/4/2026"))
    data = read(tmp_path, rows, ("text", "label", "Opened"), date_column="opened")
    assert set(data.held_out.texts) == {text for text, _, _ in rows[80:99]}
    assert folds_of(data)[rows[-1][0]] == 0


@pytest.mark.parametrize("values", [{}, {"folds": 3}])
def test_a_group_stays_on_one_side(tmp_path, values):
    rows = [(text, label, f"Shop {n // 10}") for n, (text, label) in enumerate(unrelated(100))]
    rows[0] = (*rows[0][:2], "SHOP 0")
    fold = folds_of(read(tmp_path, rows, ("text", "label", "shop"), group_column="shop", **values))
    assert len({(shop.lower(), fold[text]) for text, _, shop in rows}) == 10
    assert len(set(fold.values())) == values.get("folds", 2)


def test_splits_that_cannot_be_made_are_refused(tmp_path):
    with pytest.raises(InputError, match="needs at least 5"):
        read(tmp_path, unrelated(4), folds=5)
    with pytest.raises(InputError, match="date_column and folds: each decides"):
        read(
            tmp_path,
            [(*row, 2026) for row in unrelated(9)],
            ("text", "label", "year"),
            date_column="year",
            folds=3,
        )


def test_a_test_file_does_not_alter_the_split_and_its_leaks_are_named(tmp_path):
    rows = unrelated(110)
    test = written(tmp_path, [*rows[100:], (f"{rows[0][0]} again", "a")], name="test.csv")
    data = fixtures.read("classify", written(tmp_path, rows[:100]), test=test)
    assert folds_of(data) == folds_of(read(tmp_path, rows[:100]))
    assert "nearly repeat, 1 test text" in data.notices.warnings[0]


def test_a_template_costs_the_other_texts_no_protection(tmp_path):
    template = "I am out of the office until further notice and will answer when I am back, ref"
    rows = [(text + ending, label) for text, label in unrelated(40) for ending in ("", " thanks")]
    fold = folds_of(read(tmp_path, rows + [(f"{template} {n}", "a") for n in range(60)]))
    assert all(fold[text] == fold[f"{text} thanks"] for text, _ in unrelated(40))


def test_one_message_under_several_subjects_is_a_repeat(tmp_path):
    subjects = (text for text, _ in unrelated(200)[100:])
    rows = [(next(subjects), text, label) for text, label in unrelated(20) for _ in range(5)]
    data = read(tmp_path, rows, ("Subject", "text", "label"), extra_columns="Subject")
    assert len(set(data.rows.groups)) == 20


def test_a_test_text_that_is_in_the_validation_file_is_named(tmp_path):
    rows = unrelated(60)
    parts = {"valid": rows[40:50], "test": rows[47:]}
    files = {role: written(tmp_path, found, name=f"{role}.csv") for role, found in parts.items()}
    data = fixtures.read("classify", written(tmp_path, rows[:40]), **files)
    assert "3 test texts" in data.notices.warnings[0]


SLOTS = [
    "order {}".format,
    "on {0}/3/2026 for ${0}.50".format,
    "ref INV-A{}".format,
    "from user{}@example.com".format,
    "订单{}号".format,
]


@pytest.mark.parametrize("slot", SLOTS)
def test_short_texts_that_differ_in_a_slot_stay_on_one_side(tmp_path, slot):
    words = [word for topic in fixtures.TOPICS.values() for word in topic]
    rows = [(f"{word} {slot(n)}", "ab"[k % 2]) for k, word in enumerate(words) for n in range(1, 9)]
    fold = folds_of(read(tmp_path, rows))
    assert len({(text.split()[0], side) for text, side in fold.items()}) == len(words)
    assert set(fold.values()) == {-1, 0}


def test_a_large_template_does_not_raise_the_score(tmp_path):
    rng = random.Random(0)
    rows = [(text, rng.choice("ab")) for text, _ in unrelated(150)]
    notice = "this is a notice that your parcel has left our depot and is on its way, ref"
    run = trained(tmp_path, rows + [(f"{notice} {n}", "c") for n in range(450)])
    assert run.manifest["metrics"]["naive-bayes"]["accuracy"] < 0.7
    assert any("“c” follow one template" in warning for warning in run.manifest["warnings"])


def test_with_one_template_a_class_nothing_is_scored_but_labels_are_checked(tmp_path):
    forms = {"a": "refund order {} please", "b": "parcel {} is late"}
    rows = [(form.format(n), label) for label, form in forms.items() for n in range(40)]
    run = trained(tmp_path, [*rows, ("parcel 777 is late", "a")])
    assert run.manifest["metrics"] == {"naive-bayes": {}}
    assert "the 81 texts repeat 2 templates" in run.manifest["warnings"][0]
    run.export(tmp_path / "found.csv", format="suspects")
    assert (tmp_path / "found.csv").read_text().splitlines()[1].startswith("parcel 777 is late,a,b")


def test_texts_under_one_disclaimer_are_grouped_by_what_else_they_say(tmp_path):
    disclaimer = " ".join(text for text, _ in unrelated(205)[200:])
    messages = [(f"please {text} in order", label) for text, label in unrelated(50, words=2)]
    rows = [(f"{text} {n} {disclaimer}", label) for text, label in messages for n in (1, 22)]
    data = read(tmp_path, rows)
    assert (len(set(data.rows.groups)), data.is_scored.sum()) == (50, 20)


def test_texts_that_are_only_codes_or_numbers_are_no_template(tmp_path):
    rows = [(form.format(n), form[0]) for form in ("AX-{}", "7{}") for n in range(100, 120)]
    assert len(set(read(tmp_path, rows).rows.groups)) == 40
