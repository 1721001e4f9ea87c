"""The ZIP of XML parts that an XLSX or ODS file is."""

import io
import zipfile
from typing import IO, Any

from lxml import etree

Element = Any  # lxml has no type annotations.
PARSING = {"resolve_entities": False, "huge_tree": True}


class Package:
    """Parts that are not changed are written back byte for byte."""

    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._changed: dict[str, bytes | None] = {}
        self._trees: dict[str, Element] = {}

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self._archive.namelist(), *self._changed]))

    def open(self, name: str) -> IO[bytes]:
        return self._archive.open(name)

    def read(self, name: str) -> Element:
        return etree.fromstring(self._archive.read(name), etree.XMLParser(**PARSING))

    def edit(self, name: str) -> Element:
        """The part's tree, which is saved with whatever is done to it."""
        if name not in self._trees:
            self._trees[name] = self.read(name)
        return self._trees[name]

    def put(self, name: str, data: bytes | None) -> None:
        """Add or replace a part, or with None remove it."""
        self._changed[name] = data

    def saved(self) -> bytes:
        changed = self._changed | {name: as_xml(tree) for name, tree in self._trees.items()}
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name in self.names:
                data = changed[name] if name in changed else self._archive.read(name)
                if data is not None:  # ODS wants its first part, the mimetype, left unpacked.
                    packing = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
                    archive.writestr(name, data, packing)
        return file.getvalue()


def as_xml(tree: Element) -> bytes:
    return bytes(etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True))
