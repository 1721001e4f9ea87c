from benchmarks.match import labelled, offers, relations, review, scale, sellers, unlabelled
from benchmarks.measure import run_parts

PARTS = {
    "labelled": labelled.main,
    "wait": labelled.wait,
    "unlabelled": unlabelled.main,
    "relations": relations.main,
    "offers": offers.main,
    "sellers": sellers.accuracy,
    "million": sellers.million,
    "cluster": sellers.on_a_cluster,
    "review": review.main,
    "scale": scale.main,
}

run_parts(PARTS)
