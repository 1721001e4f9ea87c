"""`python -m benchmarks.translate [attention] [seq2seq] [dates] [few]`

Multi30k's rows run on one thread and are timed by the processor, so they can run side by side.
"""

from functools import partial
from pathlib import Path

import pandas as pd
from sacrebleu import corpus_bleu

import core
from benchmarks.measure import DATA, print_header, print_row, run_parts, train
from core.samples.catalogue import SAMPLES
from core.samples.dates import spelt_dates

_FOLDER = DATA / "translation/multi30k"
_FILES = [
    *(_FOLDER / f"train.{side}" for side in ("de", "en")),
    *(f"--{role}={_FOLDER}/{role}.{side}" for role in ("valid", "test") for side in ("de", "en")),
]


def multi30k(key: str, scratch: Path) -> None:
    """German to English. The test score is sacreBLEU's own, of the file that `apply` writes."""
    right = (_FOLDER / "test.en").read_text("utf-8").removesuffix("\n").split("\n")
    print_header("Model", "Validation BLEU", "Test BLEU", "chrF", "Longest sixth: BLEU", "Minutes")
    steps = [(key, ["--model=copy", f"--model={key}"])]
    if key == "attention":
        steps += [
            ("reinforce", ["--model=reinforce", f"--from={scratch / key}", "--set=minutes=4"])
        ]
    for last, flags in steps:
        cost, manifest = train(scratch / last, "translate", *_FILES, *flags, threads=1)
        for model, metrics in manifest["metrics"].items():
            outputs = core.open_run(scratch / last).apply(_FOLDER / "test.de", model=model)
            bleu = corpus_bleu(outputs["translation"].tolist(), [right], lowercase=True).score
            longest = pd.read_parquet(scratch / last / model / "by_length.parquet")["bleu"].iloc[-1]
            chrf, minutes = manifest["test_metrics"][model]["chrf"], cost.processor_seconds / 60
            print_row(f"`{model}`", metrics["bleu"], bleu, chrf, longest, minutes * (model == last))


def dates(scratch: Path) -> None:
    """The sample as the page trains it, scored on dates that it has in no spelling."""
    sample, others = SAMPLES["dates"], spelt_dates(5000, seed=1)
    (file,) = sample.fetch().files
    others[~others["iso"].isin(pd.read_csv(file)["iso"])].to_csv(scratch / "new.csv", index=False)
    arguments = ("translate", file, "--test", scratch / "new.csv")
    cost, manifest = train(scratch / "run", *arguments, **sample.values)
    print_header("Model", "Exact match", "Seconds")
    for key, metrics in manifest["test_metrics"].items():
        print_row(f"`{key}`", 100 * metrics["exact_match"], manifest["timings"][key])
    print_row(
        f"The command, with {manifest['counts']['test pairs']:,} test dates", "", cost.seconds
    )


def few_pairs(scratch: Path) -> None:
    """The command with no option, on 300 pairs. It is scored on 300 others."""
    lines = (
        (_FOLDER / f"train.{side}").read_text("utf-8").split("\n")[:600] for side in ("de", "en")
    )
    sets = {
        "Dates": spelt_dates(600, seed=2),
        "Captions": pd.DataFrame(zip(*lines, strict=True), columns=["source", "target"]),
    }
    print_header("Pairs", "Model", "Exact match", "chrF", "Seconds")
    for name, pairs in sets.items():
        pairs[:300].to_csv(scratch / "train.csv", index=False)
        pairs[300:].to_csv(scratch / "test.csv", index=False)
        _, manifest = train(
            scratch / name, "translate", scratch / "train.csv", "--test", scratch / "test.csv"
        )
        for key, scores in manifest["test_metrics"].items():
            print_row(
                name,
                f"`{key}`",
                100 * scores["exact_match"],
                scores["chrf"],
                manifest["timings"][key],
            )


if __name__ == "__main__":
    run_parts(
        {key: partial(multi30k, key) for key in ("attention", "seq2seq")}
        | {"dates": dates, "few": few_pairs}
    )
