"""`--unique`: shorten every row, then again those that came out alike, and flag what is left.

All that is known of the rows lies in a scratch database. The second round depends only on the
first's results, so neither the number of workers nor a resumed run changes it.
"""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice

from gistfit.batch.output.repeats import key_of
from gistfit.batch.rows.differences import Revision, attempts_for, words_in
from gistfit.batch.rows.edits import final_text
from gistfit.batch.rows.outcome import Outcomes
from gistfit.batch.rows.plan import Plan, Target
from gistfit.batch.rows.sentence_choice import Sentences
from gistfit.batch.rows.sources import is_mended, source_of
from gistfit.batch.running.checkpoint import Checkpoint
from gistfit.batch.running.chunks import Chunk, chunked, is_slow
from gistfit.batch.running.run import Job, Progress, check_stamp, opened, saving, stamp
from gistfit.batch.running.workers import Finished, Workers
from gistfit.errors import InputError
from gistfit.files.tables.base import Row
from gistfit.files.tables.columns import cell

_TOLD_APART = "kept words that tell them from another row"
_STILL_ALIKE = "could not be told from another row"
_MOST_RIVALS = 24
_ROWS_IN_A_CHUNK = 8
# An id that is compared with a row's needs its type, or SQLite scans the table for every row.
_SCHEMA = """
    CREATE TABLE rows (id INTEGER PRIMARY KEY, file, content);
    CREATE INDEX by_file ON rows (file);
    CREATE TABLE cells (id, target, output, key, origin, is_written, PRIMARY KEY (id, target))
        WITHOUT ROWID;
    CREATE TABLE attempts (id INTEGER, target, phrases, PRIMARY KEY (id, target)) WITHOUT ROWID;
    CREATE TABLE alike (id INTEGER, target, other, PRIMARY KEY (id, target)) WITHOUT ROWID;
"""
_CLASHES = """SELECT output, key FROM cells GROUP BY output, key
              HAVING min(origin) < max(origin) AND max(is_written)"""
# Digests order the sources at random, so the first few stand for a large group.
_RIVALS = """SELECT min(id), target FROM cells WHERE output = ? AND key = ?
             GROUP BY origin ORDER BY origin LIMIT ?"""
_MEMBERS = "SELECT id, target FROM cells WHERE output = ? AND key = ? AND is_written"
_NEXT_TO_REVISE = """SELECT id FROM rows WHERE file = ? AND id > ?
                     AND EXISTS (SELECT 1 FROM attempts WHERE attempts.id = rows.id)
                     ORDER BY id LIMIT 1"""
_MARK_ALIKE = """
    INSERT INTO alike SELECT id, target, iif(id = first, last, first) FROM cells JOIN (
        SELECT output, key, min(id) AS first, max(id) AS last FROM cells
        GROUP BY output, key HAVING first < last
    ) USING (output, key) WHERE is_written"""


@dataclass
class _Entry:
    row: Row
    place: str
    outcomes: Outcomes


class Ledger:
    """The rows of a run's files. Call `gather` for each file, then `tell_apart`, then `replay`."""

    def __init__(self, database: sqlite3.Connection, workers: Workers) -> None:
        database.executescript(_SCHEMA)
        self._database, self._workers = database, workers
        self._files: dict[Job, tuple[int, Plan, object]] = {}

    def gather(self, job: Job, plan: Plan, progress: Progress, label: str = "") -> None:
        """Shorten a file's rows as any run does. `label` goes before each row's place."""
        before = stamp(job.source)
        table, plan, place_of = opened(job, plan)
        file = len(self._files)
        self._files[job] = file, plan, before
        chunks = chunked(table.rows(plan.read_columns), plan)
        with (
            saving(job, plan, progress) as checkpoint,
            closing(self._workers(plan, chunks, checkpoint)) as finished,
        ):
            for chunk, all_outcomes in finished:
                for row, outcomes in zip(chunk.rows, all_outcomes, strict=True):
                    self._store(None, file, plan, _Entry(row, label + place_of(row), outcomes))
                progress.advance(len(chunk.rows))

    def tell_apart(self) -> None:
        """Shorten again each row that came out as a row with another source did."""
        run = self._database.execute
        run("CREATE INDEX by_value ON cells (output, key, origin, is_written)")
        [(_, plan, _), *_] = self._files.values()
        for clash in run(_CLASHES):
            self._plan_attempts(plan, *clash)
        for job, (file, plan, _) in self._files.items():
            self._revise(job, file, plan)
        run(_MARK_ALIKE)

    def replay(self, job: Job) -> Workers:
        """Return workers that give a file's final outcomes, and shorten nothing."""
        file, _, before = self._files[job]
        rows = """SELECT id, content, EXISTS (SELECT 1 FROM alike WHERE alike.id = rows.id)
                  FROM rows WHERE file = ? ORDER BY id"""

        def work(plan: Plan, chunks: Iterable[Chunk], checkpoint: Checkpoint) -> Finished:
            check_stamp(job.source, before)
            for number, content, is_alike in self._database.execute(rows, [file]):
                entry = pickle.loads(content)
                if is_alike:
                    self._flag(number, entry.outcomes)
                yield Chunk([entry.row]), [entry.outcomes]

        return work

    def _store(self, number: int | None, file: int, plan: Plan, entry: _Entry) -> None:
        run = self._database.execute
        number = run(
            "REPLACE INTO rows VALUES (?, ?, ?)", [number, file, pickle.dumps(entry)]
        ).lastrowid
        for at, (target, outcome) in enumerate(zip(plan.targets, entry.outcomes, strict=True)):
            if text := final_text(target, entry.row.cells, outcome):
                columns = (
                    [target.name] if is_mended(target, entry.row.cells) else target.source_columns
                )
                origin = key_of(ascii([cell(entry.row.cells, name) for name in columns]))
                facts = plan.output_of(at), key_of(text), origin, outcome.text is not None
                run("INSERT INTO cells VALUES (?, ?, ?, ?, ?, ?)", [number, at, *facts])

    def _entry(self, number: int) -> _Entry:
        query = "SELECT content FROM rows WHERE id = ?"
        entry: _Entry = pickle.loads(self._database.execute(query, [number]).fetchone()[0])
        return entry

    def _plan_attempts(self, plan: Plan, output: int, key: int) -> None:
        def source(number: int, at: int) -> str:
            return _usable_text(plan, plan.targets[at], self._entry(number).row)

        run = self._database.execute
        sources = {each: source(*each) for each in run(_RIVALS, [output, key, _MOST_RIVALS])}
        rivals = list(map(words_in, sources.values()))
        for member in run(_MEMBERS, [output, key]):
            text = sources.get(member) or source(*member)
            if attempts := attempts_for(text, rivals, are_all=len(rivals) < _MOST_RIVALS):
                run("INSERT INTO attempts VALUES (?, ?, ?)", [*member, pickle.dumps(attempts)])

    def _revise(self, job: Job, file: int, plan: Plan) -> None:
        run = self._database.execute
        numbers: dict[int, int] = {}  # Each row's id by its number in the file, while it is away.

        def revisions() -> Iterator[tuple[Row, Revision]]:
            found = (0,)
            while found := run(_NEXT_TO_REVISE, [file, *found]).fetchone():
                entry = self._entry(*found)
                numbers[entry.row.number] = found[0]
                attempts = run("SELECT target, phrases FROM attempts WHERE id = ?", found)
                yield entry.row, Revision(entry.outcomes, {t: pickle.loads(p) for t, p in attempts})

        def chunks() -> Iterator[Chunk]:
            waiting, size = revisions(), 1 if is_slow(plan) else _ROWS_IN_A_CHUNK
            while batch := list(islice(waiting, size)):
                yield Chunk([row for row, _ in batch], [revision for _, revision in batch])

        with (
            saving(job, plan, Progress()) as checkpoint,
            closing(self._workers(plan, chunks(), checkpoint)) as finished,
        ):
            for chunk, all_outcomes in finished:
                for row, outcomes in zip(chunk.rows, all_outcomes, strict=True):
                    entry = self._entry(number := numbers.pop(row.number))
                    entry.outcomes = [
                        new._replace(remarks=(*new.remarks, _TOLD_APART))
                        if new.text and new.text != old.text
                        else new
                        for old, new in zip(entry.outcomes, outcomes, strict=True)
                    ]
                    run("DELETE FROM cells WHERE id = ?", [number])
                    self._store(number, file, plan, entry)

    def _flag(self, number: int, outcomes: Outcomes) -> None:
        query = "SELECT target, other FROM alike WHERE id = ?"
        for at, other in self._database.execute(query, [number]):
            outcome = outcomes[at]
            outcomes[at] = outcome._replace(
                needs_review=True,
                warnings=(*outcome.warnings, f"the same value as {self._entry(other).place}"),
                remarks=(*(each for each in outcome.remarks if each != _TOLD_APART), _STILL_ALIKE),
            )


def _usable_text(plan: Plan, target: Target, row: Row) -> str:
    """Return the plain text that a cell was made from, less what the run leaves out."""
    with suppress(InputError):  # A value that fits was never read, and may be too long to read.
        if is_mended(target, row.cells):
            text, options = str(cell(row.cells, target.name)), target.options
        else:
            text, options = source_of(target, row.cells)
        sentences = Sentences(text, {"markup": options.get("markup", "auto")}).spellings
        return "\n".join(
            each
            for each in sentences
            if not (plan.boilerplate == "drop" and each in target.boilerplate)
            and not any(pattern.search(each) for pattern in plan.ignored)
        )
    return ""
