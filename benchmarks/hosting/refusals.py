"""How soon, and in how much memory, the command refuses what passes each limit of a 2.7 GB host."""

import os
import zipfile
from pathlib import Path

from benchmarks.measure import DATA, WORDBENCH, measure, print_header, print_row

_CAP_MB = 1000


def main(scratch: Path) -> None:
    (large := scratch / "large.txt").write_text("the owl sat on the wall\n" * 5_000_000)
    with zipfile.ZipFile(packed := scratch / "packed.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(large, large.name)
    (rows := scratch / "rows.csv").write_text(
        "text,label\n" + "an owl,bird\na saw,tool\n" * 500_000
    )
    (words := scratch / "words.txt").write_text("".join(f"a w{n} w{n}\n" for n in range(150_000)))
    news = DATA / "lm/ptb/train.txt"
    cases: dict[str, list[object]] = {
        "Size: 120 MB": ["lm", large],
        "Size: the same in a ZIP": ["lm", packed],
        "Rows: a million": ["classify", rows],
        "Vocabulary: 150,000 words": ["vectors", words, "--set=min_count=1"],
        "Time: 100 epochs": ["lm", news, "--set=epochs=100"],
        "Memory: 2,048 units in 6 layers": [
            *("translate", *(DATA / f"translation/multi30k/train.{side}" for side in ("de", "en"))),
            *("--set=hidden=2048", "--set=layers=6"),
        ],
    }
    os.environ |= {"WORDBENCH_HOSTED": "true", "WORDBENCH_MEMORY_MB": "2700"}
    print_header("Limit", "Seconds", "Peak MB", "Message")
    for name, arguments in cases.items():
        cost = measure(
            [*WORDBENCH, *arguments, "--out", scratch / "run"], exit_code=2, cap_mb=_CAP_MB
        )
        print_row(name, cost.seconds, round(cost.megabytes), cost.errors.strip().split("\n")[-1])
    del os.environ["WORDBENCH_HOSTED"], os.environ["WORDBENCH_MEMORY_MB"]
