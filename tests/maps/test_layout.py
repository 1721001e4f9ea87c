import numpy as np
import pandas as pd
import pytest
from sklearn.manifold import trustworthiness

from core.maps.clusters import find_clusters, name_after_terms, name_after_words
from core.maps.layout import lay_out
from core.maps.points import BY_WORDS, Points
from core.maps.texts import text_vectors
from core.maths.neighbours import unit
from core.model import Context

RNG = np.random.default_rng(0)


def laid_out(texts, vectors, dimensions=2):
    points = Points.of("text", pd.DataFrame({"Text": texts}), {}, (BY_WORDS,))
    return lay_out(points, np.arange(len(texts)), vectors, dimensions, Context())


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("count", [1, 2, 5, 29])
def test_a_handful_of_points_still_makes_a_map(count, dimensions):
    layout = laid_out([f"word{n}" for n in range(count)], RNG.normal(size=(count, 6)), dimensions)
    for method in ("t-SNE", "PCA"):
        places = layout.filter(like=method).dropna()
        assert places.drop_duplicates().shape == (count, dimensions)


@pytest.mark.parametrize(
    "texts",
    [["the", "of", "and"], ["pear", "plum"], ["same words"] * 40, ["?!"] * 15 + ["owl"] * 15],
)
def test_texts_with_nothing_or_everything_in_common_are_still_placed(texts):
    layout = laid_out(texts, text_vectors(texts, BY_WORDS, Context()))
    assert np.isfinite(layout.filter(like="t-SNE").to_numpy()).all()
    assert (layout["cluster"] != "").all()


def test_the_default_layout_keeps_neighbours_that_pca_mixes():
    vectors = np.repeat(np.eye(12), 20, axis=0) + RNG.normal(0, 0.1, (240, 12))
    layout = laid_out(["text"] * 240, vectors)
    kept = {m: trustworthiness(unit(vectors), layout.filter(like=m)) for m in ("t-SNE", "PCA")}
    assert kept["t-SNE"] > 0.97 > 0.93 > kept["PCA"]


def test_clusters_of_any_size_are_found_and_the_largest_comes_first():
    truth = np.repeat(range(4), [30, 200, 60, 100])
    clusters = find_clusters(RNG.uniform(size=(390, 2)) + 6 * truth[:, None])
    assert clusters.tolist() == np.array([3, 0, 2, 1])[truth].tolist()


def test_a_name_has_words_that_the_cluster_shares_and_the_others_lack():
    texts = ["the owls hunt today", "an owl hunts today", "owls today " + "quince " * 50]
    texts += ["the kettle boils today", "a kettle is boiling today", "kettle today"]
    owls, kettles = name_after_terms(texts, np.repeat([0, 1], 3))
    assert [name.split(", ")[0] for name in (owls, kettles)] == ["owls", "kettle"]
    assert owls.split(", ")[1].startswith("hunt")


def test_a_cluster_of_words_is_named_after_unlike_central_ones():
    words = ["the", "violin", "violins", "cello", "flute", "otter", "stoat", "weasel"]
    units = unit(np.array([[1, 0], [1, 0], [1, 0.01], [1, 0.1], [1, 0.3], *[[0, 1]] * 3]))
    music, animals = name_after_words(words, units, np.repeat([0, 1], [5, 3]))
    assert sorted(word[:5] for word in music.split(", ")) == ["cello", "flute", "violi"]
    assert animals == "otter, stoat, weasel"
