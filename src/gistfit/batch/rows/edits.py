"""The columns that a run writes, and what goes in them."""

from gistfit.batch.rows.outcome import Outcome, Outcomes
from gistfit.batch.rows.plan import Plan, Target
from gistfit.files.tables.base import Edits, Layout
from gistfit.files.tables.columns import Cells, cell

STATUS_COLUMNS = {"status": str, "confidence": float, "review": bool, "warnings": list}


def columns_of(plan: Plan, target: Target) -> dict[str, type]:
    """The columns that a target adds. A table that is to be imported again gets none unasked."""
    details: dict[str, type] = dict(STATUS_COLUMNS) if plan.adds_status else {}
    if plan.adds_status or not (plan.has_header or target.is_into):
        details["error"] = str
    summary: dict[str, type] = {} if _is_filled(target) else {target.name: str}
    return summary | {f"{target.name}_{detail}": kind for detail, kind in details.items()}


def _is_filled(target: Target) -> bool:
    return target.is_into and not target.is_missing


def layout_of(plan: Plan) -> Layout:
    added = {name: kind for t in plan.targets for name, kind in columns_of(plan, t).items()}
    return Layout(added, [target.name for target in plan.targets if _is_filled(target)])


def edits_of(plan: Plan, layout: Layout, outcomes: Outcomes) -> Edits:
    edits: dict[str, object] = {}
    for target, outcome in zip(plan.targets, outcomes, strict=True):
        if outcome.text is not None or not _is_filled(target):
            edits[target.name] = outcome.text
        has_details = plan.adds_status or outcome.error
        for detail, value in details_of(outcome).items() if has_details else ():
            name = f"{target.name}_{detail}"
            if name in layout.added and (value or detail != "error"):
                edits[name] = value
    return edits


def final_text(target: Target, cells: Cells, outcome: Outcome) -> str:
    """Return what a target's cell holds after the run, or "" if that is blank."""
    text = cell(cells, target.name) if target.is_into and outcome.text is None else outcome.text
    return text.strip() if isinstance(text, str) else ""


def details_of(outcome: Outcome) -> dict[str, object]:
    return {
        "status": outcome.status,
        "confidence": outcome.confidence,
        "review": outcome.needs_review,
        "warnings": list(outcome.warnings),
        "error": outcome.error,
    }
