from benchmarks.match import labelled, review, scale, unlabelled
from benchmarks.measure import run_parts

PARTS = {
    "labelled": labelled.main,
    "unlabelled": unlabelled.main,
    "review": review.main,
    "scale": scale.main,
}

run_parts(PARTS)
