import numpy as np
import pytest
import torch

from core.errors import InputError
from core.learn import approximation, depth, entailment, gan, readers
from core.learn.skipgram import SkipGram
from core.learn.strings import judged, listed
from core.model import Context
from core.runs.lessons import LessonJob, LessonRequest
from core.samples.catalogue import NAMES


@pytest.mark.parametrize("curve", approximation.CURVES)
def test_enough_sigmoids_fit_the_curve(curve):
    first, *_, last = approximation.fits(curve)
    assert last.error < 0.02 < 0.2 < first.error
    wanted = approximation.CURVES[curve](approximation.X)
    assert np.std(last.units.sum(axis=0) - wanted) == pytest.approx(last.error)


@pytest.mark.parametrize("uses_softmax", [True, False])
def test_the_skipgram_step_is_autograds(uses_softmax):
    model = SkipGram("the cat drinks milk and the dog", 2, uses_softmax=uses_softmax)
    assert model.context_of(1) == [0, 2, 3]
    step = model.update(1, 3, rate=0.5)
    u, v, wanted = (torch.tensor(a).double() for a in (step.u, step.v, step.wanted))
    dots, functions = u.requires_grad_() @ v.requires_grad_(), torch.nn.functional
    loss = (
        functions.cross_entropy(dots, wanted)
        if uses_softmax
        else functions.binary_cross_entropy_with_logits(dots, wanted, reduction="sum")
    )
    loss.backward()
    assert step.loss == pytest.approx(loss.item())
    np.testing.assert_allclose(step.after().v, step.v - 0.5 * v.grad.numpy())
    np.testing.assert_allclose(step.after().u, step.u - 0.5 * u.grad.numpy())


@pytest.mark.slow
def test_a_job_trains_the_readers_and_their_numbers_give_their_verdicts(tmp_path):
    request = LessonJob(tmp_path, LessonRequest(kind="readers"))
    request.start()
    request.job.wait()
    taught = request.stored()
    assert taught.tables["accuracy"].min(axis=None) > 0.8
    network, words = (
        readers.Readers.of(taught),
        "the food was good but the room was not warm".split(),
    )
    for kind in ("lstm", "gru"):
        verdicts = network.gates(kind, words)["praise"][0]
        by_torch = [network.praise(kind, words[: n + 1]) for n in range(len(words))]
        np.testing.assert_allclose(verdicts, by_torch, atol=1e-5)
        assert verdicts[3] > 0.5 > verdicts[-1]
    responses, weights, bias = network.responses(words)
    score = torch.tensor(responses.max(axis=1) @ weights) + bias
    assert float(score.sigmoid()) == pytest.approx(network.praise("cnn", words), abs=1e-5)


@pytest.mark.slow
def test_entailment_is_learned_and_its_attention_finds_the_matching_words():
    taught = entailment.train_lesson([], Context())
    assert taught.tables["accuracy"]["accuracy"][0] > 0.9
    premise, hypothesis = "the tiny dog is running".split(), "the animal is sleeping".split()
    verdicts, weights = entailment.Entailment.of(taught).judge(premise, hypothesis)
    assert verdicts.idxmax() == "contradicts"
    assert weights.idxmax(axis=1)[["animal", "sleeping"]].tolist() == ["dog", "running"]


def test_only_a_plain_stack_starves_its_first_layer():
    torch.manual_seed(0)
    norms = [
        depth.gradient_norms(stack, 20, "sigmoid", 1) for stack in ("plain", "highway", "residual")
    ]
    plain, *others = (layers[0] / layers[-1] for layers in norms)
    assert plain < 1e-8
    assert all(0.1 < ratio < 10 for ratio in others)


@pytest.mark.slow
def test_the_generator_learns_from_the_discriminator_alone():
    tables = gan.train_lesson(listed(NAMES.read_text()), Context()).tables
    plausible = tables["gan"]["plausible"]
    assert plausible.iloc[-1] > plausible.iloc[0] + 0.15
    assert tables["gan"]["distinct"].iloc[-1] > 0.5
    assert tables["language"]["plausible"].iloc[-1] > 0.6


def test_samples_are_judged_as_on_paper():
    assert judged(["ab", "ab", "ax", "ax"], ["ab"]) == {
        "distinct": 0.5,
        "new": 0.5,
        "plausible": 0.5,
    }


@pytest.mark.parametrize(
    ("text", "cause"), [("a\nb", "2 different"), ("a\n" + "b" * 17, "over 16")]
)
def test_a_list_that_will_not_do_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        listed(text)
