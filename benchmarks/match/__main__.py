from benchmarks.match import labelled, offers, relations, review, scale, unlabelled
from benchmarks.measure import run_parts

PARTS = {
    "labelled": labelled.main,
    "unlabelled": unlabelled.main,
    "relations": relations.main,
    "offers": offers.main,
    "review": review.main,
    "scale": scale.main,
}

run_parts(PARTS)
