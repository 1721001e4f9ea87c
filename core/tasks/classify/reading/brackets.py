"""Bracketed trees, as treebanks write them: (3 (2 a) (4 (3 fine) (2 film)))."""

import re
from dataclasses import dataclass
from typing import Self

_PIECES = re.compile(r"[()]|[^() \t\r\n]+")  # A no-break space belongs to its word.
_ESCAPES = {"-LRB-": "(", "-RRB-": ")"}


@dataclass(frozen=True)
class Tree:
    words: list[str]
    merges: list[int]  # As core.nn.recursive takes them.
    labels: list[str]  # Of the words, and then of each merge. Empty where there is none.
    root_label: str


class ParsedText(str):
    """Such a text carries its tree, for the models that can use one."""

    tree: Tree

    @classmethod
    def of(cls, tree: Tree) -> Self:
        text = cls(" ".join(tree.words))
        text.tree = tree
        return text


def parse_tree(line: str) -> Tree | None:
    """Parse a line that is one whole tree. More than two children are merged from the left."""
    if not re.fullmatch(r"\(\S*\s*\(.*\)\s*\)|\(\S+ \S+\)", line, re.DOTALL):
        return None
    words: list[str] = []
    merges: list[int] = []
    of_words: list[str] = []
    of_merges: list[str] = []
    unclosed: list[tuple[str, int]] = []  # Each node's label, and the phrases to its left.
    phrases, label, pieces = 0, "", _PIECES.findall(line)
    for place, piece in enumerate(pieces):
        if place and not unclosed:
            return None
        if piece == "(":
            unclosed.append(("", phrases))
        elif piece == ")":
            label, before = unclosed.pop()
            if joins := max(phrases - before - 1, 0):
                merges += [before] * joins
                of_merges += [""] * (joins - 1) + [label]
                phrases -= joins
            elif phrases > before and pieces[place - 1] != ")":
                of_words[-1] = label
        elif pieces[place - 1] == "(":
            unclosed[-1] = (piece, phrases)
        else:
            words.append(_ESCAPES.get(piece, piece))
            of_words.append("")
            phrases += 1
    return Tree(words, merges, of_words + of_merges, label) if words and not unclosed else None
