"""The text of a Word file as it would be printed, with its tracked changes accepted."""

import io
import zlib
from collections.abc import Iterator
from typing import Any
from zipfile import BadZipFile, ZipFile

import docx
from docx.oxml.ns import qn

from gistfit.errors import InputError

_LARGEST_UNPACKED = 500_000_000
_LARGEST_XML = 100_000_000
# `Paragraph.text` leaves out tracked insertions and form fields, and "not" may be one of them.
_SHOWN = (
    "./descendant::w:r[not(ancestor::w:del | ancestor::w:moveFrom | ancestor::w:txbxContent)]"
    "[not(w:rPr/*[self::w:vanish or self::w:strike or self::w:dstrike]"
    "[not(@w:val='0' or @w:val='false')])]"
)


def word_text(data: bytes, label: str) -> str:
    """Headers, footers, notes, comments, text boxes and the table of contents are left out."""
    try:
        _check_size(ZipFile(io.BytesIO(data)), label)
        body = docx.Document(io.BytesIO(data)).element.body
    except InputError:
        raise
    # The parser's XMLSyntaxError is a SyntaxError, and an encrypted archive a RuntimeError.
    except (BadZipFile, EOFError, KeyError, RuntimeError, SyntaxError, ValueError, zlib.error):
        raise InputError(f"{label} is damaged, or is not a Word file (.docx)") from None
    text = "\n\n".join(_blocks(body))
    if not text:
        raise InputError(f"{label} has no text; if it holds scanned pages, run OCR on them first")
    return text


def _check_size(archive: ZipFile, label: str) -> None:
    parts = archive.infolist()
    xml = sum(part.file_size for part in parts if part.filename.endswith(".xml"))
    if xml > _LARGEST_XML or sum(part.file_size for part in parts) > _LARGEST_UNPACKED:
        raise InputError(f"{label} is too large once unpacked; split it")


def _blocks(parent: Any) -> Iterator[str]:
    """Each paragraph, and each row of a table with commas between its cells."""
    for child in parent:
        if child.tag == qn("w:p"):
            text = _paragraph(child)
        elif child.tag == qn("w:tr"):
            text = ", ".join(filter(None, (" ".join(_blocks(cell)) for cell in child)))
        else:
            text = "\n\n".join(_blocks(child))
        if text:
            yield text


def _paragraph(paragraph: Any) -> str:
    if (paragraph.style or "").upper().startswith("TOC"):
        return ""
    text = ""
    for run in paragraph.xpath(_SHOWN):
        is_exponent = text[-1:].isdigit() and run.rPr is not None and run.rPr.superscript
        text += "^" + run.text if is_exponent and run.text.lstrip("-−").isdigit() else run.text
    return text.replace("\t", " ").strip()
