"""One table under review: the columns that were picked, the edits, and saving."""

import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from gistfit.batch.rows.formulas import guarded
from gistfit.batch.rows.plan import Plan
from gistfit.errors import InputError, OptionError
from gistfit.files.tables.base import Reading
from gistfit.files.tables.delimited import DelimitedTable
from gistfit.files.writing import writing
from gistfit.options import Keywords
from gistfit.review.carrying import replace_lines
from gistfit.review.choices import Choices
from gistfit.review.snapshot import Snapshot, digest_of
from gistfit.review.store import Store, write_facts

STORE_NAME = "review.sqlite"
_LONGEST_SUFFIX = 10
_NO_FACTS: dict[str, Any] = {"columns": [], "choices": {}, "digests": [], "version": 0}


class Files(NamedTuple):
    """The table that the command named, and where it is saved. No request can set either."""

    table: Path
    output: Path


class Review:
    """It lives in a folder, with a copy of its table.

    The store's facts are the table's `name`, its `copy`, its `reading`, the `wanted` columns that
    tell its sheet, its `columns`, its `codec` if it is CSV or TSV, the `choices` for each written
    column, the `digests` of the table as it was read and as it was saved, the last `output`, and a
    `version` that rises whenever the rows may have moved.
    """

    def __init__(self, folder: Path, engines: Mapping[str, Keywords]) -> None:
        self.folder, self._engines = folder, engines
        self.store = Store(folder / STORE_NAME)
        self.files: Files | None = None
        self.facts: dict[str, Any] = _NO_FACTS | self.store.facts()
        self._stamp: tuple[int, int] | None = None
        self._digest = ""
        self._plans: dict[str, Plan] = {}

    @property
    def snapshot(self) -> Snapshot:
        facts = self.facts
        return Snapshot(self.folder / facts["copy"], Reading(*facts["reading"]), facts["wanted"])

    @property
    def column_names(self) -> list[str]:
        return [column["name"] for column in self.facts["columns"]]

    def choices(self, name: str) -> Choices:
        if name not in self.facts["choices"]:
            raise InputError(f'the column "{name}" is not under review')
        return Choices(**self.facts["choices"][name])

    def engine(self, choices: Choices) -> Keywords:
        if choices.engine not in self._engines:
            raise OptionError(f"start the server with --engine {choices.engine}")
        return self._engines[choices.engine]

    def plan(self, name: str, snapshot: Snapshot) -> Plan:
        """Return a column's plan. Making one takes a pass over the table, so it is kept."""
        if name not in self._plans:
            choices = self.choices(name)
            self._plans[name] = choices.plan(snapshot.table, self.engine(choices))
        return self._plans[name]

    def read(self, reading: Reading, table: Path | None = None, **facts: Any) -> None:
        """Read the table, or this new version of it. If that fails, the review stays as it was."""
        facts = self.facts | facts | {"reading": reading, "version": self.facts["version"] + 1}
        try:
            if table:
                facts |= self._copied(table, Path(facts["name"]).suffix)
            snapshot = Snapshot(self.folder / facts["copy"], reading, facts["wanted"])
            facts["columns"] = snapshot.describe()
            opened = snapshot.table
            facts["codec"] = opened.dialect.codec if isinstance(opened, DelimitedTable) else None
            self._load(snapshot, facts, [self.choices(name) for name in self.facts["choices"]])
        finally:
            for copy in self.folder.glob("table-*"):
                if copy.name != self.facts.get("copy"):
                    copy.unlink()

    def attach(self, files: Files) -> None:
        """Take the command's files. What was saved to another output is not in this one."""
        self.files = files
        if self.facts.get("output") != str(files.output):
            self.store.mark_unsaved()
            self._note(output=str(files.output))

    def begin(self, table: Path, name: str) -> None:
        """Keep a table that may not be readable until the page says how."""
        self._note(
            name=name, reading=Reading(), wanted=[], **self._copied(table, Path(name).suffix)
        )

    def choose(self, choices: Choices) -> str:
        """Put a column under review, or change its choices. Return its name."""
        choices = choices.settled(self.column_names)
        if self.facts["choices"].get(choices.into) != choices.model_dump():
            self._load(self.snapshot, self.facts, [choices])
        return choices.into

    def drop(self, name: str) -> None:
        """Take a column out of the review. Its edits are kept as strays."""
        self.choices(name)
        others = {key: each for key, each in self.facts["choices"].items() if key != name}
        with self.store.transaction() as database:
            replace_lines(database, name, [])
            write_facts(database, choices=others)
        self.facts = self.facts | {"choices": others}
        self._plans.pop(name, None)

    def edit(self, name: str, number: int, text: str, is_accepted: bool) -> dict[str, Any]:
        """Keep an edit, even one that cannot be saved as it is. Return the row's line."""
        choices, row = self.choices(name), self.store.source(name, number)
        if row["lock"]:
            raise InputError(f"row {number}: {row['lock']}")
        if self.facts["codec"] and text != row["original"]:
            text = guarded(text)
        problem = _problem(choices, self.facts["codec"], text, row["original"])
        self.store.edit(name, number, text, is_accepted and not problem, problem)
        return self.store.lines(name, [number])[0]

    def write(self, output: BinaryIO) -> None:
        names = list(self.facts["choices"])
        for name in names:
            if waiting := len(self.store.waiting(name)):
                raise InputError(f'"{name}" is not finished; rows to go: {waiting:,}')
            if unfit := self.store.order(name, "unfit", ""):
                problem = self.store.source(name, unfit[0])["problem"]
                raise InputError(f'row {unfit[0]} of "{name}" must be fixed first: {problem}')
        added = [name for name in names if name not in self.column_names]
        self.snapshot.write({name: self.store.changes(name) for name in names}, added, output)

    def save(self) -> None:
        """Replace the command's output, whole or not at all."""
        if self.files is None:
            raise InputError("this table has no file to be saved to; download it")
        draft = self.folder / "saving"
        try:
            with draft.open("wb") as file:
                self.write(file)
            # It is noted first, so that a kill cannot make our own file look like another's.
            self._note(digests=[*self.facts["digests"], digest_of(draft)])
            with writing(self.files.output) as output, draft.open("rb") as file:
                shutil.copyfileobj(file, output)
                self._stamp = None  # A size and a time can stay the same.
                if self.has_changed():
                    raise InputError(
                        f"{self.facts['name']} has changed since the review read it, so nothing "
                        "was written; your edits are kept, and follow their rows if you reread it"
                    )
        finally:
            draft.unlink(missing_ok=True)
        self.store.mark_saved()

    def has_changed(self) -> bool:
        """Whether the command's table is other than as the review read it or saved it."""
        if self.files is None:
            return False
        try:
            status = self.files.table.stat()
            if (stamp := (status.st_size, status.st_mtime_ns)) != self._stamp:
                self._digest, self._stamp = digest_of(self.files.table), stamp
        except FileNotFoundError:
            return True
        return self._digest not in self.facts["digests"]

    def _copied(self, table: Path, suffix: str) -> dict[str, Any]:
        """The facts of a new copy. Its name keeps the suffix, which tells the format."""
        copy = Path(shutil.copyfile(table, self.folder / "copying"))
        digest = digest_of(copy)
        suffix = suffix if suffix[1:].isascii() and suffix[1:].isalnum() else ""
        copy = copy.replace(copy.with_name(f"table-{digest[:16]}{suffix[:_LONGEST_SUFFIX]}"))
        return {"copy": copy.name, "digests": [digest]}

    def _load(self, snapshot: Snapshot, facts: dict[str, Any], chosen: list[Choices]) -> None:
        """Store these columns' lines and the facts, all or none."""
        names = [column["name"] for column in facts["columns"]]
        plans = [each.settled(names).plan(snapshot.table, self.engine(each)) for each in chosen]
        choices = facts["choices"] | {each.into: each.model_dump() for each in chosen}
        facts = facts | {"choices": choices}
        may_have_moved = facts["version"] != self.facts["version"]
        with self.store.transaction() as database:
            for each, plan in zip(chosen, plans, strict=True):
                entries = snapshot.entries(plan, [name for name in names if name not in choices])
                problem_of = partial(_problem, each, facts["codec"])
                replace_lines(database, each.into, entries, problem_of, may_have_moved)
            write_facts(database, **facts)
        self.facts = facts
        self._plans.update(zip((each.into for each in chosen), plans, strict=True))

    def _note(self, **facts: Any) -> None:
        self.store.note(**facts)
        self.facts = self.facts | facts


def _problem(choices: Choices, codec: str | None, text: str, original: str) -> str:
    """Why an edit cannot be written, or nothing. A cell may always stay as the table has it."""
    if text == original:
        return ""
    try:
        text.encode(codec or "utf-8")
    except UnicodeEncodeError as error:
        return f"the table's encoding, {codec}, has no {text[error.start]!r}"
    for tally in choices.count(text).limits:
        if tally.length > tally.limit:
            return f"it is over the limit, at {tally.length:,} of {tally.limit:,} {tally.unit}"
    return ""
