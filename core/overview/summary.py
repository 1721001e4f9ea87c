"""The overview of some files, which is small enough to cache and to send between processes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from core.errors import Notices
from core.overview.description import MOST_COLUMNS, Description, describe
from core.overview.proposals import Proposal, propose
from core.overview.reading import read_contents

_MOST_PARTS = 12


@dataclass(frozen=True)
class Overview:
    parts: list[Description]
    notices: Notices
    sheets: list[str]
    sheet: str | None
    proposals: list[Proposal]  # For `offers_for` to check, which takes longer.


def overview_of(paths: Sequence[Path], sheet: str | None = None) -> Overview:
    contents = read_contents(paths, sheet)
    parts, notices = contents.parts[:_MOST_PARTS], contents.notices
    if len(parts) < len(contents.parts):
        notices.notes.append(f"The first {len(parts)} of {len(contents.parts):,} files are shown.")
    described = list(map(describe, parts))
    for part in described:
        if part.counts.get("columns", 0) > MOST_COLUMNS:
            notices.notes.append(f"{part.name}: the first {MOST_COLUMNS} columns are shown.")
        notices.notes += [c.timeline.note for c in part.columns if c.timeline and c.timeline.note]
    proposals = propose(paths, parts, described, contents.sheet)
    return Overview(described, notices, contents.sheets, contents.sheet, proposals)
