"""Fine-tuning T5."""

import pandas as pd
import pytest
import torch

from core.tasks.translate.catalogue import TRANSLATE
from tests import fixtures


def defaults(pairs, folder):
    path = fixtures.write_csv(folder / "pairs.csv", [("source", "target"), *pairs])

    return TRANSLATE.model("t5").is_default(fixtures.read("translate", path).met_needs)


def test_it_is_a_default_only_for_few_pairs_in_letters_that_it_knows(tmp_path):
    assert defaults([(f"item {n}", f"Item nº {n}") for n in range(300)], tmp_path)
    assert not defaults([(f"item {n}", f"Item {n}") for n in range(5000)], tmp_path)
    assert not defaults([(f"item {n}", f"товар {n}") for n in range(300)], tmp_path)


def test_a_low_rank_change_starts_as_none_and_equals_its_merged_weights():
    from core.tasks.translate.models.pretrained import LowRank

    layer, x = torch.nn.Linear(6, 4, bias=False), torch.randn(3, 6)
    changed = LowRank(layer, 2)
    torch.testing.assert_close(changed(x), layer(x))
    torch.nn.init.normal_(changed.up.weight)
    merged = layer.weight + changed.up.weight @ changed.down.weight
    torch.testing.assert_close(changed(x), x @ merged.T)


@pytest.mark.download
def test_any_character_of_training_can_be_read_and_written():
    from core.tasks.translate.models.pretrained import Pieces

    texts = pd.Series(["Niño {2} m² … ñ", "<b>ź</b> </s> <extra_id_0>", "a\\b ~ 5 €"])
    pieces = Pieces(list(Pieces([]).unknown("".join(texts))))
    assert texts.map(pieces.encode).map(pieces.decode).tolist() == texts.tolist()
    assert pieces.unknown("niño 猫") == "猫"
