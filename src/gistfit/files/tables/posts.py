"""A folder of Markdown posts as a table. A post is a row, and its front matter has the cells."""

import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

from gistfit.errors import InputError
from gistfit.files.decoding import open_encoded, open_text
from gistfit.files.plain import read_text
from gistfit.files.tables.base import Edits, Layout, Row
from gistfit.files.tables.columns import cell, fold
from gistfit.files.tables.post_body import prose_of
from gistfit.files.tables.post_fields import Post

SUFFIXES = (".md", ".markdown", ".mdx")
NAME_COLUMN, BODY_COLUMNS = "file", ("text", "body")
_NOTES = ("readme", "license", "licence", "changelog", "contributing", "code_of_conduct")
_DATA_SUFFIXES = (".parquet", ".jsonl", ".ndjson")


def posts_in(folder: Path) -> list[Path]:
    """Return the posts. A README or the like is one only if it has front matter."""
    files = (path for path in _files(folder) if path.suffix.lower() in SUFFIXES)
    return [path for path in files if path.stem.lower() not in _NOTES or _has_front_matter(path)]


def holds_posts(folder: Path) -> bool:
    """Return whether a folder is a site's, and not a data set with some notes beside it."""
    files = _files(folder)
    posts = [p for p in files if p.suffix.lower() in SUFFIXES and p.stem.lower() not in _NOTES]
    data = _DATA_SUFFIXES if any(map(_has_front_matter, posts)) else (*_DATA_SUFFIXES, ".json")
    return len(posts) > sum(path.suffix.lower() in data for path in files)


class PostsTable:
    header = None

    def __init__(self, folder: Path, encoding: str | None) -> None:
        self._folder, self._encoding = folder, encoding
        self.names = [path.relative_to(folder).as_posix() for path in posts_in(folder)]

    def rows(self, columns: Collection[str]) -> Iterator[Row]:
        wanted, own = set(map(fold, columns)), (NAME_COLUMN, *BODY_COLUMNS)
        for number, name in enumerate(self.names, 1):
            try:
                post, _, _ = self._read(name)
                fields, fixed = post.read()
            except InputError as error:
                yield Row(number, {NAME_COLUMN: name}, str(error))
                continue
            body = prose_of(post.body, cell(fields, "title"), is_mdx=name.lower().endswith(".mdx"))
            cells = dict.fromkeys(BODY_COLUMNS, body) | {
                key: value for key, value in fields.items() if fold(key) not in own
            }
            read = {key: value if fold(key) in wanted else None for key, value in cells.items()}
            yield Row(number, {NAME_COLUMN: name} | read, locked=fixed)

    def write(self, edits: Iterator[Edits], layout: Layout, output: BinaryIO) -> None:
        raise InputError("posts are written to a folder, and not to one file")

    def write_folder(self, edits: Iterator[Edits], output: Path) -> None:
        """Make `output` a copy of the folder, with one item of `edits` for each post."""
        if output.exists():  # It is what an interrupted run left.
            shutil.rmtree(output)
        shutil.copytree(self._folder, output, symlinks=True)
        for name in self.names:
            if changes := {key: new for key, new in next(edits).items() if new is not None}:
                self._write_post(name, changes, output / name)

    def _write_post(self, name: str, changes: Edits, output: Path) -> None:
        """The folder is a draft until it is whole, so a post needs no draft of its own."""
        try:
            post, codec, mark = self._read(name)
            for key, value in changes.items():
                post = post.with_field(key, value)
        except InputError:
            if self._is_readable(name):
                raise
            return  # Its row has failed, and there is nowhere to write why.
        output.unlink()  # The copy may be read-only, as its original is.
        # Only a new value can lack a character, and there its escape is read as that character.
        output.write_bytes(mark + "".join(post).encode(codec, "backslashreplace"))
        shutil.copymode(self._folder / name, output)

    def _is_readable(self, name: str) -> bool:
        try:
            self._read(name)[0].read()
        except InputError:
            return False
        return True

    def _read(self, name: str) -> tuple[Post, str, bytes]:
        file, codec, mark = open_encoded(self._folder / name, self._encoding)
        with file:
            return Post.parse(read_text(file, "the post")), codec, mark


def _files(folder: Path) -> list[Path]:
    """Return the plain files, but for hidden ones, links, and other people's packages."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        found += (Path(parent, name) for name in names if name[0] != ".")
    return sorted(path for path in found if path.is_file() and not path.is_symlink())


def _has_front_matter(path: Path) -> bool:
    with open_text(path, errors="replace") as file:
        return file.read(3) in ("---", "+++")
