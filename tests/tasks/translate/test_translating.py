from itertools import product

import numpy as np
import pandas as pd
import pytest
import sacrebleu
import torch

import core
from core.nn.attention import AdditiveAttention, DotAttention
from core.nn.batches import pad
from core.runs.retraining import retraining_request
from core.runs.run import StoredRun
from core.runs.workspace import Workspace
from core.tasks.translate.metrics import corpus_scores, scores_by_length
from core.tasks.translate.models.bpe import END
from core.tasks.translate.models.decoding import beam_search, output_log_probs, sample
from core.tasks.translate.models.network import EncoderDecoder
from core.tasks.translate.models.reinforce import SelfCritic
from core.tasks.translate.options import Architecture
from tests.fixtures import pairs_file, reversed_pairs, write_csv, write_lines

SOURCE = pad([[4, 5, 4, END], [5, END]])


@pytest.fixture(params=["additive", "none"])
def network(request):
    torch.manual_seed(1)
    network = EncoderDecoder(6, 6, Architecture(attention=request.param, hidden=8)).eval()
    network.target_vectors.weight.data *= 2
    return network.requires_grad_(False)


def log_probability(network, source, output):
    logs = output_log_probs(network(source[None], pad([output]))[0])[0]
    return float(logs[range(len(output)), output].sum())


def test_a_wide_beam_finds_the_best_of_all_outputs(network):
    every = [[*ids, END] for length in range(4) for ids in product([4, 5], repeat=length)]
    found = beam_search(network, SOURCE, torch.tensor([4, 4]), beam=40)
    for source, output in zip(SOURCE, found, strict=True):
        assert output == max(every, key=lambda y: log_probability(network, source, y) / len(y))


def test_a_beam_of_one_takes_the_likeliest_unit_each_time(network):
    found = beam_search(network, SOURCE, torch.tensor([6, 6]), beam=1)
    for source, output in zip(SOURCE, found, strict=True):
        assert (
            output_log_probs(network(source[None], pad([output]))[0])[0].argmax(1).tolist()
            == output
        )


def test_outputs_are_drawn_as_often_as_they_are_probable(network):
    drawn = [tuple(filter(None, ids)) for ids in sample(network, SOURCE[[0] * 4000], 2).tolist()]
    for output, share in pd.Series(drawn).value_counts(normalize=True).items():
        expected = np.exp(log_probability(network, SOURCE[0], list(output)))
        assert share == pytest.approx(expected, abs=0.03)


def test_attention_is_its_equation():
    q, h, mask = torch.randn(1, 1, 4), torch.randn(1, 3, 4), torch.tensor([[True, True, False]])
    additive, dot = AdditiveAttention(4, 9), DotAttention(4, 9)
    for attention, score in (
        (
            additive,
            lambda state: additive.v @ torch.tanh(additive.query(q[0, 0]) + additive.keys(state)),
        ),
        (dot, lambda state: dot.query(q[0, 0]) @ dot.keys(state) / 3),
    ):
        expected = torch.stack([score(state) for state in h[0, :2]]).softmax(0).tolist()
        weights = attention(q, attention.keys(h), mask)[0, 0]
        assert weights.tolist() == pytest.approx([*expected, 0], abs=1e-6)


def test_scores_are_sacrebleus_and_bands_hold_every_pair():
    right = [f"A dog runs over the {'green ' * n}field." for n in range(60)]
    outputs = [text.lower().replace("runs", "walks", n % 2) for n, text in enumerate(right)]
    translated = pd.DataFrame({"source": right, "target": right, "translation": outputs})
    measured = corpus_scores(translated, "13a")
    assert measured["bleu"] == sacrebleu.corpus_bleu(outputs, [right], lowercase=True).score
    assert measured["exact_match"] == 0
    bands = scores_by_length(translated, "13a")
    assert bands["pairs"].sum() == 60
    assert len(bands) == 3
    assert bands["bleu"].is_monotonic_increasing


def test_attention_looks_at_the_letter_that_is_being_written(runs):
    weights = StoredRun(runs["translate"].folder).results("attention").model.attention("abcde")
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


def test_rewards_start_from_the_runs_best_and_report_before_and_after(runs, tmp_path):
    earlier = runs["translate"]
    metrics = earlier.manifest["metrics"]
    assert metrics["reinforce"]["chrf_before"] == metrics["attention"]["chrf"]

    ruinous = {"learning_rate": 0.5, "threads": 1}
    files, out = pairs_file(tmp_path), tmp_path / "run"
    run = core.train(
        "translate", files, out=out, models="reinforce", from_run=earlier.folder, options=ruinous
    )
    tuned = run.manifest["metrics"]["reinforce"]
    assert tuned["chrf"] < tuned["chrf_before"] == metrics[earlier.manifest["best"]]["chrf"]
    assert "Rewards lowered" in run.manifest["warnings"][-1]


@pytest.mark.parametrize("is_table", [True, False])
def test_a_reversed_run_is_fine_tuned_on_the_same_pairs(is_table, tmp_path):
    sides = zip(("a.de", "a.en"), zip(*reversed_pairs(), strict=True), strict=True)
    files = pairs_file(tmp_path) if is_table else [write_lines(tmp_path / n, s) for n, s in sides]
    options = {"reverse": True, "header_row": 1}
    core.train("translate", files, out=tmp_path / "run", models="copy", options=options)
    run = StoredRun(tmp_path / "run")
    request = retraining_request(run, run.results(), Workspace.local(), {})
    data = request.open_task().read(request.inputs)
    assert data.counts == run.manifest.counts
    assert data.valid.equals(run.results().translated[["source", "target"]])


def test_the_self_critic_teaches_whatever_is_rewarded(runs):
    results = StoredRun(runs["translate"].folder).results("seq2seq")
    model = type(results.model).restore(results.model.state(), results.options)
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
    ("sentence", "changed", "tokenizer"),
    [
        ("今天有{}个人在公园里{}散步", ("慢慢地", "快乐地"), "zh"),
        ("今日は{}人が公園で{}散歩しています", ("ゆっくり", "楽しく"), "ja-mecab"),
        ("วันนี้มีคน{}คน{}ในสวน", ("เดิน", "วิ่ง"), "char"),
        ("Today {} people {} in the 北京 park", ("walk", "run"), "13a"),
    ],
)
def test_bleu_splits_words_as_suits_the_language(sentence, changed, tokenizer, tmp_path):
    pairs = [[sentence.format(n, word) for word in changed] for n in range(40)]
    train, test = (
        write_csv(tmp_path / name, [("source", "target"), *part])
        for name, part in (("train.csv", pairs[:30]), ("test.csv", pairs[30:]))
    )
    run = core.train("translate", train, test=test, out=tmp_path / "run", models="copy")
    outputs, right = map(list, zip(*pairs[30:], strict=True))
    expected = sacrebleu.corpus_bleu(outputs, [right], lowercase=True, tokenize=tokenizer).score
    assert run.manifest["test_metrics"]["copy"]["bleu"] == pytest.approx(expected)
    assert expected > 20


def test_a_network_that_is_worse_than_copying_is_unfit(runs, tmp_path):
    rows = [
        ("source", "target"),
        *((f"item {n} of steel", f"Item {n} of steel") for n in range(40)),
    ]
    options = {"epochs": 1, "hidden": 8, "layers": 1, "threads": 1}
    files, out = write_csv(tmp_path / "a.csv", rows), tmp_path / "run"
    core.train("translate", files, out=out, models="attention", options=options)
    assert "no better than copying" in StoredRun(out).results().unfit()
    assert StoredRun(runs["translate"].folder).results("attention").unfit() is None
