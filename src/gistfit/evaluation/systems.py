"""The things that can be scored: engines, baselines, and other systems' saved outputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Unpack

from gistfit.engines.dlc.calibration import CALIBRATION
from gistfit.engines.loading import engine_spec, open_folders
from gistfit.errors import InputError
from gistfit.files.checksums import checksum
from gistfit.files.pairs import Columns, Pair, read_pairs
from gistfit.options import Keywords, Options
from gistfit.summarizer import Summarizer


class Case(NamedTuple):
    """One text at one limit. `row` is its place in the file."""

    row: int
    text: str
    limit: int
    references: tuple[str, ...]


@dataclass(frozen=True)
class System:
    name: str
    write: Callable[[Case], str]
    signature: str = ""
    is_timed: bool = True


def make_cases(pairs: Sequence[Pair], limit: int | None) -> list[Case]:
    """Each row at `limit`, or else at each of its own limits, against the summaries of that one."""
    rows = [(row, pair) for row, pair in enumerate(pairs) if pair.text and pair.summaries]
    if limit is not None:
        return [Case(row, pair.text, limit, pair.summaries) for row, pair in rows]
    cases = []
    for row, pair in rows:
        if not pair.limits:
            raise InputError(f'row {row + 1} has no "max" or "limits", and --max was not given')
        labels = list(zip(pair.limits, pair.summaries, strict=True))
        for own in dict.fromkeys(pair.limits):
            cases.append(Case(row, pair.text, own, tuple(s for at, s in labels if at == own)))
    return cases


def lead(case: Case) -> str:
    """The papers' baseline: the first characters, cut mid-word."""
    return case.text[: case.limit].rstrip()


def cut_at_word(case: Case) -> str:
    text = " ".join(case.text.split())
    if len(text) <= case.limit:
        return text
    return text[: case.limit + 1].rpartition(" ")[0] or text[: case.limit]


BASELINES = (System("lead", lead), System("cut at a word", cut_at_word))


def engine_system(**options: Unpack[Keywords]) -> System:
    summarizer = Summarizer(**options)
    summarizer.load()
    name, settings = _describe(Options(**options))
    return System(name, lambda c: summarizer.summarize(c.text, c.limit).text, ",".join(settings))


def _describe(chosen: Options) -> tuple[str, list[str]]:
    """A system's name, and the settings that its scores depend on."""
    style = f"style={chosen.style or 'by-limit'}"
    shared = [f"min={chosen.min}"] * bool(chosen.min)
    shared += [f"markup={chosen.markup}"] * (chosen.markup != "auto")
    spec, folders = engine_spec(chosen), open_folders(chosen)
    if spec.is_endpoint:
        return f"{spec.name}, {chosen.model}", [f"{spec.name}@{chosen.model}", style, *shared]
    folder = folders[-1]
    is_own = chosen.model is not None and folder.path == Path(chosen.model)
    name = folder.path.resolve().name if is_own else spec.name
    settings = [f"{each.engine}@{each.fingerprint}" for each in folders]
    if "decoder" in spec.options:
        name += f", {chosen.decoder}"
        settings += [chosen.decoder, f"K={chosen.top_k}"]
        if chosen.decoder == "bucketed":
            settings += [f"alpha={chosen.bucket_size}", *["forced"] * chosen.force_length]
    else:
        settings.append(style)
    if spec.blends_adapters:  # Its adapters and curve may change without its manifest.
        parts = [*sorted(folder.path.glob("*/*.safetensors")), *folder.path.glob(CALIBRATION)]
        settings.append(f"adapters={checksum(b''.join(map(Path.read_bytes, parts)))}")
        settings += [f"weight={chosen.weight}"] * (chosen.weight is not None)
    return name, settings + shared


def saved_system(path: Path, rows: int) -> System:
    """Outputs in the column "summary", one for each row of the test file and in its order."""
    outputs = read_pairs(path, Columns(text="summary"), paired=False, keep_blank=True)
    if len(outputs) != rows:
        raise InputError(f"{path} has {len(outputs):,} rows, but the test file has {rows:,}")
    return System(path.name.partition(".")[0], lambda case: outputs[case.row].text, is_timed=False)
