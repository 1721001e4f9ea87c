"""The ZIP of XML parts that an XLSX or ODS file is."""

import io
import zipfile

from lxml.etree import Element, XMLParser, fromstring, tostring

PARSING = {"resolve_entities": False, "huge_tree": True}


class Package:
    """Reads and edits parts. Those that are not changed are written back byte for byte."""

    def __init__(self, data: bytes) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(data))
        self._changed: dict[str, bytes | None] = {}
        self._trees: dict[str, Element] = {}

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.archive.namelist(), *self._changed]))

    def read(self, name: str) -> Element:
        return fromstring(self.archive.read(name), XMLParser(**PARSING))

    def edit(self, name: str) -> Element:
        """Return a part's tree, which is saved with whatever is done to it."""
        if name not in self._trees:
            self._trees[name] = self.read(name)
        return self._trees[name]

    def put(self, name: str, data: bytes | None) -> None:
        """Add or replace a part, or with None remove it."""
        self._changed[name] = data

    def saved(self) -> bytes:
        changed = self._changed | {name: as_xml(tree) for name, tree in self._trees.items()}
        with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
            for name in self.names:
                data = changed[name] if name in changed else self.archive.read(name)
                if data is not None:  # ODS wants its first part, the mimetype, left unpacked.
                    packing = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
                    packed.writestr(name, data, packing)
        return file.getvalue()


def as_xml(tree: Element) -> bytes:
    return bytes(tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True))
