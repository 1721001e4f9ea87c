"""Bracketed trees, as treebanks write them: (3 (2 a) (4 (3 fine) (2 film)))."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

_PIECES = re.compile(r"[()]|[^() \t\r\n]+")  # A no-break space belongs to its word.
_ESCAPES = {"-LRB-": "(", "-RRB-": ")"}


@dataclass(frozen=True)
class Tree:
    words: list[str]
    merges: list[int]  # As core.nn.recursive takes them.
    labels: list[str]  # Of the words, and then of each merge. Empty where there is none.
    root_label: str

    def phrases(self) -> Iterator[tuple[str, str]]:
        """Yield the text and the label of each node."""
        frontier = list(self.words)
        yield from zip(self.words, self.labels, strict=False)
        for place, label in zip(self.merges, self.labels[len(self.words) :], strict=True):
            frontier[place : place + 2] = [" ".join(frontier[place : place + 2])]
            yield frontier[place], label

    def relabelled(self, names: Mapping[str, str]) -> Self:
        """Rename the phrases' labels. One that has no new name is taken off."""
        return replace(self, labels=[names.get(label, "") for label in self.labels])


class ParsedText(str):
    """Such a text carries its tree, for the models that can use one."""

    tree: Tree

    @classmethod
    def of(cls, tree: Tree) -> Self:
        text = cls(" ".join(tree.words))
        text.tree = tree
        return text


def labelled_phrases(texts: Sequence[str], labels: Container[str]) -> dict[str, str]:
    """Return the label of each phrase within the texts' trees that has one of `labels`."""
    trees, whole = (text.tree for text in texts if isinstance(text, ParsedText)), set(texts)
    nodes = (node for tree in trees for node in tree.phrases())
    return {phrase: label for phrase, label in nodes if label in labels and phrase not in whole}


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
