from itertools import product

import numpy as np
import pandas as pd
import pytest
import sacrebleu
import torch

import core
from core.nn.attention import AdditiveAttention, DotAttention
from core.nn.batches import pad
from core.runs.run import Run
from core.translate import scores
from core.translate.network import EncoderDecoder
from core.translate.options import Shape
from core.translate.reinforce import SelfCritic
from core.translate.search import beam_search, sample, writable
from core.translate.units import END
from tests.fixtures import pairs_file, write_csv, write_lines

SOURCE = pad([[4, 5, 4, END], [5, END]])


@pytest.fixture(params=["additive", "none"])
def network(request):
    torch.manual_seed(1)
    network = EncoderDecoder(6, 6, Shape(attention=request.param, hidden=8)).eval()
    network.target_vectors.weight.data *= 2
    return network.requires_grad_(False)


def log_probability(network, source, output):
    logs = writable(network(source[None], pad([output]))[0])[0]
    return float(logs[range(len(output)), output].sum())


def test_a_wide_beam_finds_the_best_of_all_outputs(network):
    every = [[*own, END] for length in range(4) for own in product([4, 5], repeat=length)]
    found = beam_search(network, SOURCE, torch.tensor([4, 4]), beam=40)
    for source, output in zip(SOURCE, found, strict=True):
        assert output == max(
            every, key=lambda own: log_probability(network, source, own) / len(own)
        )


def test_a_beam_of_one_takes_the_likeliest_unit_each_time(network):
    found = beam_search(network, SOURCE, torch.tensor([6, 6]), beam=1)
    for source, output in zip(SOURCE, found, strict=True):
        assert writable(network(source[None], pad([output]))[0])[0].argmax(1).tolist() == output


def test_outputs_are_drawn_as_often_as_they_are_probable(network):
    drawn = [tuple(filter(None, own)) for own in sample(network, SOURCE[[0] * 4000], 2).tolist()]
    for output, share in pd.Series(drawn).value_counts(normalize=True).items():
        expected = np.exp(log_probability(network, SOURCE[0], list(output)))
        assert share == pytest.approx(expected, abs=0.03)


def test_attention_is_its_equation():
    q, h, mask = torch.randn(1, 1, 4), torch.randn(1, 3, 4), torch.tensor([[True, True, False]])
    additive, dot = AdditiveAttention(4, 9), DotAttention(4, 9)
    for own, score in (
        (
            additive,
            lambda state: additive.v @ torch.tanh(additive.query(q[0, 0]) + additive.keys(state)),
        ),
        (dot, lambda state: dot.query(q[0, 0]) @ dot.keys(state) / 3),
    ):
        expected = torch.stack([score(state) for state in h[0, :2]]).softmax(0).tolist()
        assert own(q, own.keys(h), mask)[0, 0].tolist() == pytest.approx([*expected, 0], abs=1e-6)


def test_scores_are_sacrebleus_and_bands_hold_every_pair():
    right = [f"A dog runs over the {'green ' * n}field." for n in range(60)]
    outputs = [own.lower().replace("runs", "walks", n % 2) for n, own in enumerate(right)]
    measured = scores.of_corpus(outputs, right)
    assert measured["bleu"] == sacrebleu.corpus_bleu(outputs, [right], lowercase=True).score
    assert measured["exact_match"] == 0
    bands = scores.by_length(
        pd.DataFrame({"source": right, "target": right, "translation": outputs})
    )
    assert bands["pairs"].sum() == 60
    assert len(bands) == 3
    assert bands["bleu"].is_monotonic_increasing


def test_attention_looks_at_the_letter_that_is_being_written(runs):
    weights = Run(runs["translate"].folder).trained("attention").model.attention("abcde")
    assert "".join(weights.index[1:-1]) == "EDCBA"
    np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-5)
    places = (weights.to_numpy() @ np.arange(weights.shape[1]))[1:-1]
    assert places[0] > places[2] > places[4]


def test_a_line_comes_back_for_each_line_and_nothing_is_cut_in_silence(runs, tmp_path):
    path = write_lines(tmp_path / "new.de", ["abc", "", "abc deh bad", "aé", ""])
    with pytest.warns(UserWarning, match="line") as warned:
        runs["translate"].apply(path, to=tmp_path / "out.en", model="attention")
    lines = (tmp_path / "out.en").read_text().splitlines()
    assert (lines[:3], len(lines)) == (["CBA", "", "CBA HED DAB"], 5)
    assert "in pieces: line 3." in str(warned[0].message)
    assert "(é): line 4." in str(warned[1].message)


def test_a_table_keeps_its_columns_and_the_likest_is_translated(runs, tmp_path):
    rows = [("sku", "note", "word"), ("007", "quite long, so it is wordy", "abc"), ("8", "", "")]
    table = runs["translate"].apply(write_csv(tmp_path / "new.csv", rows), model="attention")
    assert table.to_numpy().tolist() == [[*rows[1], "CBA"], ["8", "", "", ""]]


def test_rewards_start_from_the_runs_best_and_report_before_and_after(runs, tmp_path):
    earlier = runs["translate"]
    metrics = earlier.manifest["metrics"]
    assert metrics["reinforce"]["chrf_before"] == metrics["attention"]["chrf"]

    ruinous = {"learning_rate": 0.5, "threads": 1}
    files, out = pairs_file(tmp_path), tmp_path / "run"
    run = core.train(
        "translate", files, out=out, models="reinforce", from_run=earlier.folder, options=ruinous
    )
    own = run.manifest["metrics"]["reinforce"]
    assert own["chrf"] < own["chrf_before"] == metrics[earlier.manifest["best"]]["chrf"]
    assert "Rewards lowered" in run.manifest["warnings"][-1]


def test_the_self_critic_teaches_whatever_is_rewarded(runs):
    trained = Run(runs["translate"].folder).trained("seq2seq")
    model = type(trained.model).restore(trained.model.state(), trained.options)
    torch.manual_seed(0)
    critic = SelfCritic(model, lambda output, right: output.count("H") / max(len(output), 1))
    optimizer, source = (
        torch.optim.Adam(critic.parameters(), 0.01),
        pad(model.source.encode(["abc"] * 32)),
    )
    for _ in range(30):
        optimizer.zero_grad()
        critic.loss(source, pad(model.target.encode(["CBA"] * 32))).backward()
        optimizer.step()
    assert critic.rewards[0][0] < 0.3 < 0.7 < critic.rewards[-1][0]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("t.txt", ["ab cd e\tE DC BA", "ba cd e\tE DC AB", "cd cd e\tE DC DC"]),
        ("t.csv", ["German,source", "ab cd e,web", "ba cd e,web", "cd cd e,web"]),
    ],
)
def test_every_row_of_the_right_column_is_translated(name, lines, runs, tmp_path):
    table = runs["translate"].apply(write_lines(tmp_path / name, lines), model="copy")
    assert table["translation"].tolist() == ["ab cd e", "ba cd e", "cd cd e"]
