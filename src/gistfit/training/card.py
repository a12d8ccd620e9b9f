"""The model card: what a folder was made from, and on what terms."""

from typing import Any

from gistfit.training.encoder import DEFAULT_BASE

_BASE_TERMS = {
    DEFAULT_BASE: "by the Sentence Transformers project, under Apache-2.0",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "by Hugging Face, under Apache-2.0",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "by Hugging Face, under Apache-2.0",
}
_UNSTATED = (
    "The owners and terms of this data were not stated. Record them with `--credits FILE` "
    "before you share the model."
)


def write_card(engine: str, base: str | None, history: list[dict[str, Any]]) -> str:
    if base is None:
        origin = "None: it was trained from scratch."
    else:
        terms = _BASE_TERMS.get(base, "whose own card gives its authors and its licence")
        origin = f"`{base}`, {terms}. Those terms apply to these weights too."
    runs = [
        f"| {', '.join(run['data'])} | {run['rows']:,} | {run['examples']:,} | {run['steps']:,} "
        f"| {run['minutes']} | {run['validation'] or 'not run'} |"
        for run in history
    ]
    credits = dict.fromkeys(run["credits"] or _UNSTATED for run in history)
    lines = [
        f"# A `{engine}` model for gistfit",
        "",
        "Load it with `gistfit --model FOLDER`, or with `model=` in Python.",
        "",
        "## Base model",
        "",
        origin,
        "",
        "## Training",
        "",
        "The first row is the Short adapter, and the second is Long."
        if engine == "dlc"
        else "Each row is a run of `gistfit train` that went on from the one above.",
        "",
        "| Data | Rows | Examples seen | Steps | Minutes | Validation score |",
        "|---|--:|--:|--:|--:|--:|",
        *runs,
        "",
        "## Training data and its rights",
        "",
        "\n\n".join(credits),
    ]
    return "\n".join(lines) + "\n"
