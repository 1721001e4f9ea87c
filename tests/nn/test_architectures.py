"""The larger parts, against torch's own layers and sums worked out on paper."""

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from core.nn.convolutional import CharacterConvNet, Dcnn, Vdcnn, VdcnnBlock, k_max
from core.nn.encoders import Inception
from core.nn.poolers import CapsulePooler, LastPooler, MaxPooler, Pooled, squash
from core.nn.recurrent import LstmVariant
from core.nn.recursive import (
    MatrixVectorComposition,
    PlainComposition,
    RecursiveAutoencoder,
    TensorComposition,
    compose,
)

X = torch.randn(2, 9, 4, generator=torch.Generator().manual_seed(0))
MASK = torch.arange(9) < torch.tensor([[9], [4]])


def test_an_lstm_with_no_variation_is_torchs():
    ours, theirs = LstmVariant(4, 6), nn.LSTM(4, 6, batch_first=True)
    theirs.weight_ih_l0, theirs.bias_ih_l0 = ours.of_input.weight, ours.of_input.bias
    theirs.weight_hh_l0, theirs.bias_hh_l0 = ours.of_state.weight, nn.Parameter(torch.zeros(24))
    assert_close(ours(X)[0], theirs(X)[0])


@pytest.mark.parametrize(
    ("variant", "first_state"),
    [
        # With every sum 1, c = i·g and h = o·squash(c), where σ(1) = 0.7311 and tanh 1 = 0.7616.
        ("coupled", 0.7311 * 0.2020),  # c = 0.2689 × 0.7616
        ("softsign", 0.7311 * 0.2677),  # c = 0.7311 × 0.5
        ("peephole", 0.8259 * 0.5056),  # c = 0.5568, o = σ(1 + c)
    ],
)
def test_an_lstm_variants_first_step(variant, first_state):
    cell = LstmVariant(1, 1, **{variant: True})
    for parameter in cell.parameters():
        nn.init.ones_(parameter)
    assert cell(torch.zeros(1, 1, 1))[1].item() == pytest.approx(first_state, abs=2e-4)


def test_the_last_state_of_the_leftward_half_is_at_the_start():
    assert_close(
        LastPooler(4, bidirectional=True)(X, MASK)[1], torch.cat([X[1, 3, :2], X[1, 0, 2:]])
    )


def test_k_max_keeps_the_largest_in_their_order():
    x = torch.tensor([[3.0, 9, 1, 5, 7], [2, 8, 4, 99, 99]])[:, :, None]
    kept, _ = k_max(x, torch.arange(5) < torch.tensor([[5], [3]]), torch.tensor([3, 2]))
    assert kept[:, :, 0].tolist() == [[9, 5, 7], [8, 4, 0]]


def test_a_dcnn_layer_is_a_wide_convolution_of_each_row_folded():
    dcnn = Dcnn(4, maps=1, layers=1, top=15)
    kernels = dcnn.filters[0][:, None, :, 0, 0]
    wide = nn.functional.conv1d(X[:1].mT, kernels, padding=6, groups=4)
    assert_close(dcnn(X[:1], MASK[:1]), (wide[:, ::2] + wide[:, 1::2]).tanh().mT.flatten(1))


@pytest.mark.parametrize("depth", [9, 17, 29])
def test_a_vdcnn_has_as_many_convolutions_as_its_name_says(depth):
    network = Vdcnn(4, 2, depth, "residual", "max", 2)
    assert sum(isinstance(part, nn.BatchNorm1d) for part in network.modules()) == depth


@pytest.mark.parametrize(("shortcuts", "carried"), [("residual", 1), ("highway", 0.5), ("none", 0)])
def test_a_silent_block_passes_on_what_its_shortcut_carries(shortcuts, carried):
    block = VdcnnBlock(4, 4, shortcuts, 1).eval()
    nn.init.zeros_(block.second.filters.weight)
    if block.gate:
        nn.init.zeros_(block.gate.weight)
        nn.init.ones_(block.gate.bias)
    assert_close(block(X, MASK)[0], carried * X)


@pytest.mark.parametrize(
    "pooler",
    [
        *(Vdcnn(4, 2, 9, "highway", way, 2) for way in ("max", "k-max", "convolution")),
        CharacterConvNet(4, 5),
        Dcnn(4, 2, 3, 3),
        Pooled(Inception(4, 3), MaxPooler(12)),
        CapsulePooler(4, 2, 3, 4, 3),
    ],
)
def test_padding_changes_nothing(pooler):
    assert_close(pooler.eval()(X, MASK)[1], pooler(X[1:, :4], MASK[1:, :4])[0])


def test_routing_sends_votes_where_they_agree():
    assert_close(squash(torch.tensor([3.0, 4])), torch.tensor([0.6, 0.8]) * 25 / 26)
    lengths = []
    for rounds in (1, 3):
        pooler = CapsulePooler(2, inputs=2, outputs=2, size=1, rounds=rounds)
        pooler.norm = nn.Identity()
        pooler.votes.data = torch.tensor([[1.0, 1], [1, -1]]).view(2, 1, 2, 1)
        lengths.append(pooler(torch.full((1, 1, 2), 99.0), MASK[:1, :1])[0].tolist())
    assert lengths[0] == pytest.approx([0.5, 0], abs=1e-3)
    assert lengths[1][0] > 0.65


def test_phrases_are_composed_in_the_order_of_the_merges():
    f, (a, b, c) = PlainComposition(4), X[:1, :3].unbind(dim=1)
    roots = compose(f, X[[0, 0], :3], torch.tensor([[0, 0], [1, 0]]))[:, -1]
    assert_close(roots, torch.cat([f(f(a, b), c), f(a, f(b, c))]))


def test_the_tensor_and_matrix_compositions_follow_their_equations():
    a, b, c = X[0, 0], X[0, 1], X[0, :2].flatten()
    f = TensorComposition(4)
    expected = torch.einsum("i,ikj,j->k", c, f.slices.view(8, 4, 8), c) / 8 + f.layer(c)
    assert_close(f(a[None], b[None])[0], expected.tanh())
    g = MatrixVectorComposition(4)
    leaves = g.leaves(X[:1, :2])[0]
    of_a, of_b = leaves[:, 4:].view(2, 4, 4)
    assert_close(g(leaves[:1], leaves[1:])[0, :4], g.layer(torch.cat([of_b @ a, of_a @ b])).tanh())


def test_the_autoencoder_first_merges_the_pair_that_it_rebuilds_best():
    autoencoder, words = RecursiveAutoencoder(4), nn.functional.normalize(X, dim=2)
    errors = autoencoder.rebuild(torch.cat([words[:, :-1], words[:, 1:]], dim=2))[1].round(
        decimals=3
    )
    assert autoencoder(X, MASK)[0][:, 0].tolist() == [errors[0].argmin(), errors[1, :3].argmin()]
