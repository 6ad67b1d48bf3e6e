"""The zip archive of an xlsx, xlsb or ods workbook."""

import posixpath
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile


class Package:
    def __init__(self, archive: ZipFile, data: bytes) -> None:
        self.data = data
        self._archive = archive
        # Excel forgives either slash and any case.
        self._members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._members

    def open(self, part: str) -> IO[bytes]:
        return self._archive.open(self._members[part.lower()])

    def read(self, part: str) -> bytes:
        """Empty for a part that is not there."""
        return self._archive.read(self._members[part.lower()]) if part in self else b""

    def xml(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self.read(part) or "<missing/>")

    def related(self, part: str) -> dict[str, str]:
        """The parts that a part refers to, by their ids."""
        folder, name = posixpath.split(part)
        return {
            link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            for link in self.xml(f"{folder}/_rels/{name}.rels")
        }
