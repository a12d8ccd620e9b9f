"""Generate the summaries behind the DLC report's tables and figures, into RUNS/dlc-outputs.json.

Run `recipes/dlc.sh RUNS` and `recipes/dlc.sh RUNS figures` first. Run it again to resume, and
delete that file after retraining.
Usage: GISTFIT_DATA=CORPORA python benchmarks/dlc_experiments.py RUNS
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from samples import ARTICLES, articles, shuffled

from gistfit.engines.causal.branches import Branches
from gistfit.engines.dlc.calibration import Calibration
from gistfit.engines.dlc.generation import generate
from gistfit.engines.dlc.model import BASELINE_REQUEST, REQUEST, DlcModel
from gistfit.models.folder import ModelFolder
from gistfit.training.dlc.curation import DIVISIONS, curate, with_compress
from gistfit.training.dlc.sweep import sweep
from gistfit.training.inputs import model_input

FINE = (-0.5, 0, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1, 1.5)
COARSE = (0, 0.25, 0.5, 0.75, 1)
TARGETS = (50, 80, 120, 160, 200, 250, 280, 400)
FEW_TARGETS = (50, 80, 160, 280, 400)

Outputs = dict[float, list[str]]


def test_rows() -> list[dict[str, str]]:
    """Short's test set, half from each corpus, and Long's. The articles come first."""
    short, long, half = *DIVISIONS[:2], ARTICLES // 2
    parts = [
        ("cnndm", articles()[:half], short),
        ("cnndm", articles()[half:], long),
        ("xsum", shuffled("xsum"), short),
    ]
    rows = [
        row | {"corpus": corpus, "division": division.name}
        for corpus, pairs, division in parts
        for row in curate(pairs, division, with_compress, half, threads=1)
    ]
    assert [row["text"] for row in rows[:ARTICLES]] == [pair.text for pair in articles()]
    return rows


def experiments(runs: Path, saved: dict[str, Any]) -> Iterator[tuple[str, Callable[[], Outputs]]]:
    main, others, gpt2 = (
        DlcModel.open(ModelFolder(path))
        for path in (runs / "dlc", runs / "dlc-others", runs / "dlc-gpt2")
    )
    every_text = [model_input(row["text"], main.input_characters) for row in saved["rows"]]
    texts = every_text[:ARTICLES]

    def swept(model: DlcModel, weights: Sequence[float], texts: list[str] = texts) -> Outputs:
        return dict(zip(weights, sweep(model, texts, weights), strict=True))

    def varied(same_at: Sequence[int], **changes: Any) -> Outputs:
        """At the weights `same_at`, the blend is one of the main adapters alone."""
        main_outputs = {float(at): each for at, each in saved["concatenation"].items()}
        outputs = swept(replace(main, **changes), [w for w in COARSE if w not in same_at])
        return {w: outputs.get(w) or main_outputs[w][:ARTICLES] for w in COARSE}

    def calibrated(model: DlcModel, folder: Path, targets: Sequence[int]) -> Outputs:
        calibration = Calibration.load(folder, model.base_name, model.checksums)
        weights = {target: calibration.weight_for(target) for target in targets}
        outputs = swept(model, sorted(set(weights.values())))
        return {target: outputs[weight] for target, weight in weights.items()}

    def prompted(request: str, lengths: Sequence[int], texts: list[str] = texts) -> Outputs:
        outputs, (adapter, shares) = {}, main.merger.blend(0)
        for length in lengths:
            requests = [request.format(length=length, text=text) for text in texts]
            readings = (Branches(main.decoder, adapter, each) for each in requests)
            outputs[length] = [generate(each, 0 * shares).text for each in readings]
        return outputs

    yield "concatenation", partial(swept, main, FINE, every_text)
    yield "base", partial(prompted, REQUEST, [0], every_text)
    yield "calibrated", partial(calibrated, main, runs / "dlc", TARGETS)
    yield "prompting", partial(prompted, BASELINE_REQUEST, FEW_TARGETS)
    yield "linear", partial(varied, (0, 1), merge="linear")
    yield "TIES", partial(varied, (0, 1), merge="ties")
    # At the report's density of 1, DARE is the linear merge exactly.
    yield "DARE, density 0.8", partial(varied, (), merge="dare", density=0.8)
    yield "Shortest for Short", partial(varied, (0,), short=others.short)
    yield "low-variance Long", partial(varied, (1,), long=others.long)
    yield "Short against the base", partial(varied, (1,), merge="short-alone")
    yield "GPT-2", partial(swept, gpt2, COARSE)
    yield "GPT-2, calibrated", partial(calibrated, gpt2, runs / "dlc-gpt2", FEW_TARGETS)


def main(runs: Path) -> None:
    path = runs / "dlc-outputs.json"
    saved = json.loads(path.read_bytes()) if path.exists() else {"rows": test_rows()}
    for name, experiment in experiments(runs, saved):
        if name not in saved:
            print(name, file=sys.stderr)
            saved[name] = experiment()
            path.write_text(json.dumps(saved))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
