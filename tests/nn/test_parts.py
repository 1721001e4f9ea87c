"""Each part against an independent reference."""

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.testing import assert_close

from core.nn.batches import ShuffledBatches
from core.nn.embedders import CharacterCNN
from core.nn.encoders import Convolutions, Highway
from core.nn.poolers import AttentionPooler
from core.nn.recurrent import Recurrent
from core.nn.saliency import gradient_norms, gradient_times_input

LENGTHS = torch.tensor([5, 2, 3])
MASK = torch.arange(5) < LENGTHS[:, None]
X = torch.randn(3, 5, 4, generator=torch.Generator().manual_seed(0))


def as_kernel(linear, width_in):
    return linear.weight.view(linear.out_features, -1, width_in).mT


def test_the_bilstm_is_torchs_on_packed_sequences():
    ours, theirs = Recurrent(4, 6), nn.LSTM(4, 6, batch_first=True, bidirectional=True)
    leftward = {f"{name}_reverse": weight for name, weight in ours.leftward.state_dict().items()}
    theirs.load_state_dict(ours.rightward.state_dict() | leftward)
    packed = pack_padded_sequence(X, LENGTHS, batch_first=True, enforce_sorted=False)
    expected, _ = pad_packed_sequence(theirs(packed)[0], batch_first=True)
    assert_close(ours(X, MASK)[MASK], expected[MASK])


def test_convolutions_are_conv1d_on_the_unpadded_text():
    ours = Convolutions(4, spans=[3], filters=6)
    layer = ours.convolutions[0]
    expected = nn.functional.conv1d(X[2:, :3].mT, as_kernel(layer, 4), layer.bias, padding=1)
    assert_close(ours(X, MASK)[2, :3], expected.relu().mT[0])


def test_the_character_cnn_is_conv1d_then_max_over_time():
    cnn = CharacterCNN(letters=9, letter_width=4, filters=[2, 3]).eval()
    letters = nn.functional.pad(cnn.letters(torch.tensor([[3, 1, 7]])).mT, (0, 1))
    best = [
        nn.functional.conv1d(letters, as_kernel(layer, 4), layer.bias)[:, :, :3].amax(dim=2)
        for layer in cnn.convolutions
    ]
    assert_close(cnn(torch.tensor([[3, 1, 7, 0, 0]])), cnn.norm(torch.cat(best, dim=1)).tanh())


def test_a_highways_gate_chooses_between_carrying_and_transforming():
    highway = Highway(4)
    nn.init.constant_(highway.gate.bias, -100)
    assert_close(highway(X), X)
    nn.init.constant_(highway.gate.bias, 100)
    assert_close(highway(X), highway.transform(X).relu())


def test_even_attention_is_the_mean_of_the_real_positions():
    pooler = AttentionPooler(4)
    nn.init.zeros_(pooler.importance.weight)
    assert_close(pooler(X, MASK)[1], X[1, :2].mean(dim=0))


def test_saliency_on_a_function_with_a_known_gradient():
    x = torch.tensor([[3.0, 4.0], [0.0, 1.0]])
    assert gradient_norms(lambda x: x.square().sum(), x)[0].tolist() == [10, 2]
    assert gradient_times_input(lambda x: x.square().sum(), x).tolist() == [50, 2]


def test_an_epoch_has_every_example_once():
    batches = ShuffledBatches(np.arange(1001) % 7, 8, collate=lambda numbers: numbers)
    epoch = list(batches.epoch(np.random.default_rng(0)))
    assert len(epoch) == len(batches)
    assert sorted(np.concatenate(epoch)) == list(range(1001))
