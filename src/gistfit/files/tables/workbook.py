"""A workbook's package: a zip of XML parts, which is copied whole but for some splices."""

import posixpath
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

from gistfit.errors import GistfitError, InputError

MOST_UNPACKED_BYTES = 1_000_000_000
BLOCK = 2**16
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, LookupError, ValueError)
_BAD_XML = (ElementTree.ParseError, ExpatError)
_FORMULA = re.compile(rb"<(?:\w{1,20}:)?f[ >]")
_LONGEST_MARK = 24
_CALCULATION = re.compile(rb"<(?:\w+:)?calcPr\b([^>]*?)/?>")
_BEFORE_CALCULATION = re.compile(
    rb"</(\w+:|)(?:sheets|functionGroups|externalReferences|definedNames)>"
)
_ON_LOAD = re.compile(rb"""\sfullCalcOnLoad\s*=\s*["'](\w+)["']""")


class Splice(NamedTuple):
    """The bytes of a part from `start` to `end` give way to `content`."""

    start: int
    end: int
    content: bytes


class Sheet(NamedTuple):
    title: str
    part: str
    is_visible: bool


class Workbook:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._archive() as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
                limit = f"the maximum of {MOST_UNPACKED_BYTES // 10**6:,} MB"
                raise InputError(f"the workbook unpacks to over {limit}; save the sheet as CSV")
            self._part = dict(_relations(archive, "").values())["officeDocument"]
            relations = _relations(archive, self._part)
            root = ElementTree.fromstring(archive.read(self._part))
            self.sheets = [
                Sheet(sheet.attrib["name"], part, sheet.get("state", "visible") == "visible")
                for sheet in root.iterfind("{*}sheets/{*}sheet")
                for kind, part in (relations[v] for k, v in sheet.items() if k.endswith("}id"))
                if kind == "worksheet"
            ]
        self.parts_by_kind = dict(relations.values())
        self.counts_from_1904 = any(
            each.get("date1904") in ("1", "true") for each in root.iterfind("{*}workbookPr")
        )

    @contextmanager
    def open(self, part: str) -> Iterator[IO[bytes]]:
        """A part's bytes. Whatever shows the part to be damaged becomes an `InputError`."""
        with self._archive() as archive, archive.open(part) as file:
            yield file

    def recalculation(self) -> dict[str, list[Splice]]:
        """The splice, if one is needed, that has a spreadsheet work its formulas out on opening."""
        if not any(self.holds(sheet.part, _FORMULA) for sheet in self.sheets):
            return {}
        with self.open(self._part) as file:
            content = file.read()
            if settings := _CALCULATION.search(content):
                on_load = _ON_LOAD.search(content, *settings.span(1))
                if on_load and on_load[1] in (b"1", b"true"):
                    return {}
                start, end = on_load.span() if on_load else (settings.end(1), settings.end(1))
                return {self._part: [Splice(start, end, b' fullCalcOnLoad="1"')]}
            *_, last = _BEFORE_CALCULATION.finditer(content)
            settings_tag = b'<%scalcPr fullCalcOnLoad="1"/>' % last[1]
            return {self._part: [Splice(last.end(), last.end(), settings_tag)]}

    def copy(self, splices: Mapping[str, Iterable[Splice]], output: BinaryIO) -> None:
        """Write every part in its order, with the splices that are listed for it, in theirs."""
        with self._archive() as archive, zipfile.ZipFile(output, "w") as written:
            for part in archive.infolist():
                with archive.open(part) as old, written.open(copy(part), "w") as new:
                    done = 0
                    for start, end, content in splices.get(part.filename, ()):
                        for at in range(done, start, BLOCK):
                            new.write(old.read(min(BLOCK, start - at)))
                        old.read(end - start)
                        new.write(content)
                        done = end
                    shutil.copyfileobj(old, new)

    def holds(self, part: str, mark: re.Pattern[bytes]) -> bool:
        """Whether a part's bytes have this short mark, which is far quicker than parsing them."""
        with self.open(part) as file:
            tail = b""
            while block := file.read(BLOCK):
                if mark.search(tail + block):
                    return True
                tail = block[-_LONGEST_MARK:]
        return False

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self._path) as archive:
                yield archive
        except GistfitError:
            raise
        except (*_DAMAGE, *_BAD_XML) as error:
            cause = "the file is not an Excel workbook, is damaged or has a password"
            raise InputError(f"{cause}: {error}") from None


def _relations(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and the name of each part that this one refers to, by the reference's id."""
    folder, name = posixpath.split(part)
    root = ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    spellings = {each.lower(): each for each in archive.namelist()}  # Names match in any case.
    relations = {}
    for each in root:
        target = posixpath.join(folder, unquote(each.attrib["Target"]))
        target = posixpath.normpath(target).lstrip("/")
        kind = posixpath.basename(each.attrib["Type"])
        relations[each.attrib["Id"]] = kind, spellings.get(target.lower(), target)
    return relations
