"""Replacing a column's lines, and carrying the reviewer's edits over to the new ones."""

import sqlite3
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice

from gistfit.review.store import Entry, storable

_ROWS_AT_ONCE = 200
_Places = defaultdict[str, list[int]]
"""The numbers of the rows that have each identity, alone and with each fingerprint."""


def replace_lines(
    database: sqlite3.Connection,
    name: str,
    entries: Iterable[Entry],
    problem_of: Callable[[str, str], str] = lambda edit, original: "",
    may_have_moved: bool = False,
) -> None:
    """An edit follows its row. If that is gone, in doubt, or has a new cell, it becomes a stray."""
    touched = database.execute(
        "SELECT lines.*, identity, fingerprint FROM lines JOIN sources USING (name, number) "
        "WHERE name = ? AND (edit NOT NULL OR saved NOT NULL)",
        (name,),
    ).fetchall()
    if not touched:
        return _load(database, name, entries)
    old_places = _places(database, name)
    _load(database, name, entries)
    new_places = _places(database, name)
    where = "WHERE name = ? AND number = ?"
    for old in touched:
        number = _new_number(old, old_places, new_places) if may_have_moved else old["number"]
        new = database.execute(f"SELECT * FROM lines {where}", (name, number)).fetchone()
        is_as_left = new and new["original"] in (old["original"], old["saved"], old["line"])
        if is_as_left and not new["lock"]:
            edit = old["edit"]
            problem = "" if edit is None else problem_of(edit, new["original"])
            saved = old["saved"] if new["original"] == old["original"] else None
            database.execute(
                f"UPDATE lines SET edit = ?, is_accepted = ?, problem = ?, saved = ? {where}",
                (edit, old["is_accepted"] and not problem, problem, saved, name, number),
            )
        elif old["edit"] is not None and (old["is_edited"] or not old["is_judged"]):
            label = old["label"] or f"Row {old['number']}"
            database.execute("INSERT INTO strays VALUES (?, ?, ?)", (name, label, old["edit"]))


def _load(database: sqlite3.Connection, name: str, entries: Iterable[Entry]) -> None:
    for table in ("lines", "sources"):
        database.execute(f"DELETE FROM {table} WHERE name = ?", (name,))
    waiting = iter(entries)
    while some := list(islice(waiting, _ROWS_AT_ONCE)):
        database.executemany(
            "INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?)",
            [
                (name, e.number, e.identity, e.fingerprint, e.options, storable(e.source))
                for e in some
            ],
        )
        database.executemany(
            "INSERT INTO lines (name, number, label, original, lock) VALUES (?, ?, ?, ?, ?)",
            [(name, e.number, *map(storable, (e.label, e.original, e.lock))) for e in some],
        )


def _places(database: sqlite3.Connection, name: str) -> _Places:
    places: _Places = defaultdict(list)
    query = "SELECT identity, fingerprint, number FROM sources WHERE name = ? ORDER BY number"
    for identity, fingerprint, number in database.execute(query, (name,)):
        places[identity].append(number)
        places[identity + fingerprint].append(number)
    return places


def _new_number(old: sqlite3.Row, old_places: _Places, new_places: _Places) -> int | None:
    """Where a row has gone. Rows that are wholly alike keep their order, if all are still there."""
    identity, whole = old["identity"], old["identity"] + old["fingerprint"]
    if len(old_places[identity]) == len(new_places[identity]) == 1:
        return new_places[identity][0]
    if len(old_places[whole]) == len(new_places[whole]):
        return new_places[whole][bisect_left(old_places[whole], old["number"])]
    return None
