import random
from collections import Counter

import numpy as np
import pytest
import torch

import core
from core.errors import InputError
from core.model import Context
from core.nn.output_layers import OUTPUT_LAYERS
from core.runs.run import StoredRun
from core.tasks.lm.copying import copied
from core.tasks.lm.model import Sampling
from core.tasks.lm.models import neural
from core.tasks.lm.models.kneser_ney import KneserNey, _discounts
from core.tasks.lm.models.sharing import context_vectors, sharing
from core.text.stream import TokenStream, tokenize_all
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import END, UNKNOWN, Vocabulary
from tests import fixtures


@pytest.fixture
def model(runs):
    return StoredRun(runs["lm"].folder).results("char-lstm").model


@pytest.fixture
def data(tmp_path):
    return fixtures.read("lm", fixtures.corpus_file(tmp_path))


def small(key, data, context=None, **values):
    sizes = {} if key == "kneser-ney" else {"epochs": 1, "hidden": 16}
    return fixtures.fit("lm", key, data, context, **sizes | values)


def after(model, prompt, word):
    tokens = [*prompt, word]
    return model.log_probabilities(TokenStream([END, *tokens], np.arange(1, len(tokens) + 1)))[-1]


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("kneser-ney", {}),
        ("bengio", {"softmax": "full"}),
        ("word-lstm", {"softmax": "two-level"}),
        ("char-lstm", {"filters": 2, "composer": "rnn", "highways": 0}),
        ("char-lstm", {"filters": 2, "highways": 3}),
    ],
)
def test_scoring_and_predicting_agree_and_sum_to_one(data, key, values):
    model, prompt = small(key, data, **values), ["the", "apple", "zzyzx", "pear", "plum", "pear"]
    logs = [after(model, prompt, word) for word in model.vocabulary.words]
    assert np.exp(logs).sum() == pytest.approx(1, abs=1e-5)
    _, memory = model.read([END, *prompt[:2]])
    np.testing.assert_allclose(model.read(prompt[2:], memory)[0], logs, atol=1e-5)


@pytest.mark.parametrize("name", OUTPUT_LAYERS)
def test_an_output_layer_scores_a_target_as_it_does_among_all_words(name):
    layer, h, targets = OUTPUT_LAYERS[name](8, 3001), torch.randn(50, 8), torch.randint(3001, (50,))
    every = layer.log_prob(h)
    torch.testing.assert_close(every.exp().sum(dim=1), torch.ones(50))
    torch.testing.assert_close(layer(h, targets), every[range(50), targets])


@pytest.mark.parametrize("name", OUTPUT_LAYERS)
def test_an_output_layer_starts_as_the_words_frequencies(name):
    layer, counts = OUTPUT_LAYERS[name](8, 3001), 10**7 // torch.arange(1, 3002)
    layer.start_from(counts)
    p, expected = layer.log_prob(torch.zeros(1, 8))[0].exp(), counts / counts.sum()
    torch.testing.assert_close(p[:2000], expected[:2000], rtol=0.01, atol=0)
    torch.testing.assert_close(p[2000:].sum(), expected[2000:].sum(), rtol=0.01, atol=0)


@pytest.mark.parametrize("name", OUTPUT_LAYERS)
def test_shared_weights_fold_into_a_plain_output_layer(name):
    output, h = OUTPUT_LAYERS[name](6, 2600), torch.randn(4, 6)
    names, alone = output.state_dict().keys(), output.log_prob(h)
    with sharing(output, np.random.default_rng(0).standard_normal((2600, 3), np.float32)):
        torch.testing.assert_close(output.log_prob(h), alone)
        for key, weights in output.named_parameters():
            weights.data += key.endswith("projection")
        shared = output.log_prob(h)
    assert output.state_dict().keys() == names
    assert not torch.allclose(shared, alone)
    torch.testing.assert_close(output.log_prob(h), shared)


def test_words_in_like_contexts_have_like_context_vectors():
    rng = np.random.default_rng(0)
    ids = np.column_stack([rng.integers(n, n + 2, 500) for n in (0, 2, 4)]).ravel()
    cosines = (vectors := context_vectors(ids, words=6, width=4, seed=0)) @ vectors.T
    np.fill_diagonal(cosines, -1)
    assert cosines.argmax(axis=1).tolist() == [1, 0, 3, 2, 5, 4]


@pytest.mark.parametrize("name", ["word_dropout", "weight_dropout", "activation_decay", "shared"])
def test_a_regulariser_acts_in_training_only(data, name):
    plain = {"shared": 0, "epochs": 1}
    without = small("char-lstm", data, **plain)
    model = small("char-lstm", data, **plain | {name: 4 if name == "shared" else 0.5})
    scores = model.log_probabilities(data.valid)
    assert not np.allclose(scores, without.log_probabilities(data.valid))
    without.network.load_arrays(model.network.arrays())
    np.testing.assert_allclose(without.log_probabilities(data.valid), scores, atol=1e-6)


def test_kneser_ney_follows_its_definition():
    stream = tokenize_all([text for text, _ in fixtures.topic_rows(60)], Tokenizer())
    words, vocabulary = [END] * 3 + stream.tokens(), Vocabulary(stream.spellings)
    runs = {n: [tuple(words[t : t + n]) for t in range(len(words) - n + 1)] for n in (2, 3)}
    counts = {3: Counter(runs[3])} | {n: Counter(r[1:] for r in set(runs[n + 1])) for n in (1, 2)}

    def p(run):
        if not run:
            return 1 / len(vocabulary)
        seen, d = counts[len(run)], _discounts(np.array(list(counts[len(run)].values())))
        if not (rivals := [count for other, count in seen.items() if other[:-1] == run[:-1]]):
            return p(run[1:])
        left_over = sum(d[min(count, 3)] for count in rivals)
        return (seen[run] - d[min(seen[run], 3)] + left_over * p(run[1:])) / sum(rivals)

    model = KneserNey.counted(stream, vocabulary, 3)
    for run in [*runs[3][3:8], ("saw", "pear", "plum"), ("the", "saw", "crow")]:
        assert np.exp(after(model, run[:2], run[2])) == pytest.approx(p(run), rel=1e-5)


@pytest.mark.parametrize("key", ["char-lstm", "bengio", "letter-lstm"])
def test_a_text_is_scored_as_one_however_it_is_cut(data, key, monkeypatch):
    model = small(key, data)
    whole = model.log_probabilities(data.valid)
    monkeypatch.setattr(neural, "_SCORED_AT_ONCE", 7)
    np.testing.assert_allclose(model.log_probabilities(data.valid), whole, atol=1e-4)


@pytest.mark.parametrize("key", ["char-lstm", "kneser-ney", "letter-lstm"])
def test_applied_lines_add_up_to_the_reported_scores(runs, key):
    run, metrics = runs["lm"], runs["lm"].manifest["test_metrics"][key]
    table = run.apply(run.folder.parent / "corpus.txt", model=key)
    assert list(table.columns) == ["text", "tokens", "log_prob"]
    assert table["tokens"].tolist() == [len(text.split()) + 1 for text in table["text"]]
    nats, characters = -table["log_prob"].sum(), (table["text"].str.len() + 1).sum()
    assert nats / np.log(2) / characters == pytest.approx(metrics["bits_per_character"])
    if key != "letter-lstm":
        assert np.exp(nats / table["tokens"].sum()) == pytest.approx(metrics["perplexity"])


def test_a_smaller_vocabulary_lowers_perplexity_but_not_bits_a_character(tmp_path):
    def metrics(words):
        options, out = {"max_words": words, "min_count": 1}, tmp_path / str(words)
        run = core.train(
            "lm", fixtures.corpus_file(tmp_path), out=out, models="kneser-ney", options=options
        )
        return run.manifest["metrics"]["kneser-ney"]

    few, every = metrics(10), metrics(100)
    assert few["perplexity"] < every["perplexity"]
    assert few["unknown_rate"] > every["unknown_rate"] == 0
    assert few["bits_per_character"] > every["bits_per_character"]


@pytest.mark.parametrize(
    ("sampling", "drawn"),
    [
        (Sampling(0), {1}),
        (Sampling(1, top_k=2), {1, 3}),
        (Sampling(1, top_p=0.85), {0, 1, 3}),
        (Sampling(1), {0, 1, 2, 3}),
    ],
)
def test_sampling_draws_only_from_what_it_should(sampling, drawn):
    logs, rng = np.log([0.15, 0.5, 0.05, 0.3]), np.random.default_rng(0)
    assert {sampling.draw(logs, rng) for _ in range(300)} == drawn


def test_a_continuation_has_no_unknown_word_and_varies(model):
    drawn = model.continuation(["the"], 300, Sampling(5))
    assert set(drawn) == set(model.vocabulary.words) - {UNKNOWN}


def test_the_letter_models_next_words_have_the_probabilities_that_it_scores(runs):
    model = StoredRun(runs["lm"].folder).results("letter-lstm").model
    found = [pair for pair in model.next_words(["the"], 5) if pair[0] != END]
    assert len(found) >= 4
    for word, probability in found:
        assert np.exp(after(model, ["the"], word)) == pytest.approx(probability, rel=1e-3)


def test_long_spans_and_whole_lines_are_marked_as_copied():
    training = tokenize_all(["a b c d e f g h i j", "anna"], Tokenizer())
    for text, marks in {"x b c d e f g h i x": "0111111110", "x b c d e f g h": "00000000"}.items():
        assert copied(text.split(), training).tolist() == [mark == "1" for mark in marks]
    assert copied([END, "anna", END, "a", END], training)[[1, 3]].tolist() == [True, False]


def test_only_a_character_model_has_neighbours_for_a_word_never_seen(runs):
    run = StoredRun(runs["lm"].folder)
    table = run.results().neighbours(["hammmmmer"], 1)["hammmmmer"]
    assert table.to_dict() == {
        "Character-aware LSTM before the highway": "hammer",
        "Character-aware LSTM after the highway": "hammer",
        "Word LSTM": "(not in its vocabulary)",
    }


def test_a_filter_names_the_letters_that_it_was_built_to_find(data):
    model = small("char-lstm", data, filters=1, widest_filter=2)
    letters = model.composer.letters.weight.data
    letters /= letters.norm(dim=1, keepdim=True).clamp(min=1e-6)
    model.composer.convolutions[1].weight.data[0] = letters[model.letters.encode("w ")].flatten()
    assert model.filter_ngrams["responds most to"][1].split()[0] == "w›"
    assert model.gates(["saw", "zzyzx"]).shape == (1, 2, 3)


def test_stopping_keeps_a_model_and_carrying_on_never_makes_it_worse(data):
    steps = []
    stopping = Context(report=steps.append, is_stopped=lambda: len(steps) >= 2)
    first = small("word-lstm", data, stopping, epochs=200)
    assert sum(step.validation_loss is not None for step in steps) <= 3

    def score(rate):
        context = Context(earlier_state=first.state)
        model = small("word-lstm", data, context, epochs=2, learning_rate=rate, dropout=0)
        assert "carries on" in context.notes[0]
        return model.log_probabilities(data.valid).mean()

    before = first.log_probabilities(data.valid).mean()
    assert score(0.02) > before
    assert score(1e-9) == pytest.approx(before)


def test_a_run_carries_on_from_an_earlier_ones_weights(runs, tmp_path):
    earlier = runs["lm"]
    corpus = earlier.folder.parent / "corpus.txt"
    run = core.train(
        "lm", corpus, out=tmp_path / "run", from_run=earlier.folder, models="word-lstm"
    )
    before, now = (r.manifest["metrics"]["word-lstm"]["perplexity"] for r in (earlier, run))
    assert now < before


def test_a_list_of_names_is_learned_letter_by_letter(tmp_path):
    rng = random.Random(0)
    names = {"".join(rng.choices(["ka", "lo", "mi", "ru", "te", "no"], k=4)) for _ in range(500)}
    run = core.train(
        "lm", fixtures.write_lines(tmp_path / "names.txt", sorted(names)), out=tmp_path / "run"
    )
    assert run.manifest["models"] == ["letter-lstm"]
    coined = run._open().results().samples["continuation"][0].split("\n")
    assert np.mean([len(name) == 8 for name in coined]) > 0.5


@pytest.mark.slow
def test_a_choice_that_cannot_finish_says_so_with_its_estimate(tmp_path):
    path = fixtures.write_lines(tmp_path / "many.txt", [" ".join(f"w{n}" for n in range(200_000))])
    data = fixtures.read("lm", path, valid=path, values={"min_count": 1, "max_words": 200_000})
    with pytest.raises(InputError, match=r"about \d+ hours on two cores.*full softmax"):
        fixtures.fit("lm", "word-lstm", data, softmax="full", epochs=40, device="cpu")


def test_split_text_keeps_its_words_and_its_unknown_mark(tmp_path):
    lines = [f"The <unk> n't rare{number}" for number in range(60)]
    path = fixtures.write_lines(tmp_path / "split.txt", lines)
    data = fixtures.read("lm", path, valid=path, values={"tokenizer": "spaces"})
    assert (len(data.train), len(data.vocabulary)) == (300, 64)
    assert "tokenizer=spaces" in fixtures.read("lm", path).notices.warnings[0]


def test_one_long_line_is_split_without_losing_a_word(tmp_path):
    words = [f"w{number % 300}" for number in range(30_000)]
    data = fixtures.read("lm", fixtures.write_lines(tmp_path / "line.txt", [" ".join(words)]))
    assert len(data.train) + len(data.valid) == 30_001
    assert len(data.valid) == pytest.approx(3000, rel=0.01)


def test_too_little_text_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"short\.txt: it has 3 tokens"):
        fixtures.read("lm", fixtures.write_lines(tmp_path / "short.txt", ["two words"]))


def test_text_that_is_both_learned_and_held_out_is_warned_of(data, tmp_path):
    assert not data.notices.warnings
    twice = fixtures.read("lm", tmp_path / "corpus.txt", tmp_path / "corpus.txt")
    assert "are also in the training text" in twice.notices.warnings[0]
