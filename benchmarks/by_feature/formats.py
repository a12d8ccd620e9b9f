"""Saving texts as documents and tables, and reading a table's summaries back."""

import ctypes
import textwrap
from functools import partial
from pathlib import Path

import docx
import pandas as pd
import pypdfium2
import yaml
from pypdfium2 import raw

POSTS = ".posts"  # A folder of Markdown files.
_PAGE_WIDTH, _PAGE_HEIGHT, _MARGIN, _LINE_HEIGHT, _PAGE_LINES = 612, 792, 72, 14, 45
_FRAMES = pd.DataFrame
_TABLES = {
    ".csv": (partial(_FRAMES.to_csv, index=False), pd.read_csv),
    ".tsv": (partial(_FRAMES.to_csv, index=False, sep="\t"), pd.read_table),
    ".jsonl": (
        partial(_FRAMES.to_json, orient="records", lines=True),
        partial(pd.read_json, lines=True),
    ),
    ".json": (partial(_FRAMES.to_json, orient="records", indent=2), pd.read_json),
    ".xlsx": (partial(_FRAMES.to_excel, index=False), pd.read_excel),
    ".parquet": (_FRAMES.to_parquet, pd.read_parquet),
}


def save_document(text: str, path: Path) -> Path:
    if path.suffix == ".pdf":
        _save_pdf(text, path)
    elif path.suffix == ".docx":
        document = docx.Document()
        for paragraph in text.split("\n\n"):
            first, space, rest = paragraph.partition(" ")
            (added := document.add_paragraph()).add_run(first).bold = True
            added.add_run(space + rest)
        document.save(path)
    else:
        path.write_text(text, "utf-8")
    return path


def _save_pdf(text: str, path: Path) -> None:
    lines = [line for each in text.split("\n\n") for line in (*textwrap.wrap(each, 90), "")]
    document = pypdfium2.PdfDocument.new()
    for number, first in enumerate(range(0, len(lines), _PAGE_LINES), 1):
        page = document.new_page(_PAGE_WIDTH, _PAGE_HEIGHT)
        shown = ["The week's news", "", *lines[first : first + _PAGE_LINES], "", f"Page {number}"]
        for place, line in enumerate(shown):
            if line:
                ink = raw.FPDFPageObj_NewTextObj(document, b"Helvetica", 11)
                wide = ctypes.create_string_buffer(f"{line}\0".encode("utf-16-le"))
                raw.FPDFText_SetText(ink, ctypes.cast(wide, raw.FPDF_WIDESTRING))
                height = _PAGE_HEIGHT - _MARGIN - place * _LINE_HEIGHT
                raw.FPDFPageObj_Transform(ink, 1, 0, 0, 1, _MARGIN, height)
                raw.FPDFPage_InsertObject(page, ink)
        page.gen_content()
    document.save(path)


def save_table(texts: list[str], path: Path) -> Path:
    if path.suffix == POSTS:
        path.mkdir()
        for number, text in enumerate(texts):
            fields = f"title: Post {number}\ndate: 2024-03-04\ntags: [news, local]"
            (path / f"{number}.md").write_text(f"---\n{fields}\n---\n\n{text}\n", "utf-8")
    else:
        rows = [
            {"id": f"item-{number}", "price": number % 90 + 0.5, "kind": "news", "text": text}
            for number, text in enumerate(texts)
        ]
        _TABLES[path.suffix][0](pd.DataFrame(rows), path)
    return path


def read_summaries(path: Path) -> list[list[str]]:
    """Return the lines that were written in each row."""
    if path.suffix == POSTS:
        heads = (post.read_text("utf-8").split("---\n")[1] for post in path.iterdir())
        return [[yaml.safe_load(head)["summary"]] for head in heads]
    cells = _TABLES[path.suffix][1](path).filter(regex=r"^summary(_\d+)?$").fillna("")
    return [list(filter(None, row)) for row in cells.to_numpy().tolist()]
