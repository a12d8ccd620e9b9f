"""From what a user asks for to a budget, and to the limits that steer its searches."""

from dataclasses import replace
from functools import cache, partial

from gistfit.errors import FitError, OptionError
from gistfit.limits import sms
from gistfit.limits.budget import Budget, Limit
from gistfit.limits.destinations import Destination
from gistfit.limits.lines import wrap
from gistfit.limits.titles import in_body, in_title
from gistfit.limits.units import (
    CHARS,
    GSM,
    ITEMS,
    SMS,
    SMS_PARTS,
    UNITS,
    Unit,
    amount,
    named_unit,
    own_unit,
)
from gistfit.options import Options, whole_number

_LINES = Unit("lines", lambda text: len((text + ".").splitlines()))
_LONGEST_LINE = Unit("chars in a line", lambda text: max(map(len, text.splitlines() or [""])))
_NARROWEST_PIXELS = 3.84  # For each character. A larger `max` can only have been meant as pixels.
_SHORTEST_SMS = 10


def choose_budget(most: object, options: Options) -> Budget:
    """Return the budget of `max` and the options. It refuses what no text could meet."""
    budget = unchecked_budget(most, options)
    if (budget.minimum_unit or budget.unit) == budget.unit and budget.minimum > budget.limit:
        raise OptionError(f"min ({budget.minimum}) is more than max ({budget.limit})")
    if budget.prefix or budget.suffix:
        for unit, limit in budget.limits:
            if unit.measure(budget.finish("a")) > limit:
                raise FitError(f"the prefix and suffix leave no room in {amount(limit, unit.name)}")
    return budget


def unchecked_budget(most: object, options: Options) -> Budget:
    lengths = _lengths(None if most is None else whole_number("max", most), options)
    if options.rules.title_limit:
        lengths = [Limit(in_body(each.unit), each.most) for each in lengths]
    destination, (unit, limit) = options.rules, lengths[0]
    shapes = _shapes(destination)
    if septets := next((each.most for each in lengths if each.unit is SMS), 0):
        shapes += (Limit(SMS_PARTS, options.parts or sms.parts_for(septets)),)
    elif options.parts:
        raise OptionError("parts is only for sms")
    return Budget(
        limit,
        int(options.min or 0),
        unit,
        tuple(lengths[1:]),
        shapes,
        # People think of a title in characters, whatever a search engine does.
        minimum_unit=CHARS if destination.unit == "pixels" and not options.unit else None,
        prefix=options.prefix,
        suffix=options.suffix,
        respell=sms.to_gsm if destination.prefers_gsm else str,
        lay_out=partial(_wrapped, destination) if destination.line_length else str,
        refuses=destination.refuses,
    )


def chosen_unit(options: Options) -> Unit:
    unit = options.unit or "chars"
    return own_unit(unit) if callable(unit) else _named(unit, options)


def guided(budget: Budget, text: str) -> list[Budget]:
    """Return the budget, steered by the limit that binds first on this text.

    An SMS with a character outside GSM-7 has two ways: to keep it, or to go without and say more.
    """
    if not budget.others and budget.unit is not SMS:
        return [budget]
    ways: list[list[Limit]] = [[]]
    for limit in budget.lengths:
        options = _encodings(budget, limit.most, text) if limit.unit is SMS else [limit]
        ways = [[*way, option] for way in ways for option in options]
    guides = (min(way, key=lambda limit: budget.characters_within(limit, text)) for way in ways)
    return [replace(budget, guide=guide) for guide in dict.fromkeys(guides)]


def _encodings(budget: Budget, most: int, text: str) -> list[Limit]:
    parts = next(limit.most for limit in budget.shapes if limit.unit is SMS_PARTS)
    wide = Limit(UNITS["utf16"], min(most, sms.capacity(parts, "UCS-2")))
    plain = Limit(GSM, min(most, sms.capacity(parts)))
    if sms.encoding_of(budget.prefix + budget.suffix) == "UCS-2":
        return [wide]
    return [plain] if sms.encoding_of(budget.respelt(text)) == "GSM-7" else [wide, plain]


def _lengths(most: int | None, options: Options) -> list[Limit]:
    """Return the limits. The user's own comes first, and results are reported in it."""
    name, destination = options.destination, options.rules
    if name is None:
        if most is None:
            raise OptionError("give a limit (max) or a destination (for)")
        return [Limit(chosen_unit(options), most)]
    limit = sms.capacity(options.parts or 1) if destination.has_parts else destination.limit
    own = Limit(_named(destination.unit, options), limit)
    further = [Limit(UNITS["bytes"], destination.most_bytes)] if destination.most_bytes else []
    is_own_unit = options.unit in (None, destination.unit)
    if most is None:
        if not is_own_unit:
            raise OptionError(f"beside {name}, a unit makes a second limit, and so needs max")
        return [own, *further]
    if options.unit is None and destination.unit == "pixels":
        if most > limit // _NARROWEST_PIXELS:
            raise OptionError(f"for {name}, say whether max ({most}) is in unit pixels or chars")
        return [Limit(CHARS, most), own]
    if options.unit is None and destination.has_parts and most < _SHORTEST_SMS:
        raise OptionError(f"for {name}, max counts characters; for {most} messages, give parts")
    if is_own_unit:
        return [Limit(own.unit, most), *further]
    return [Limit(chosen_unit(options), most), own, *further]


def _named(unit: str, options: Options) -> Unit:
    return named_unit(unit, options.font_size or options.rules.font_size, options.link_length)


@cache
def _shapes(destination: Destination) -> tuple[Limit, ...]:
    bounds = ((_LINES, destination.lines), (_LONGEST_LINE, destination.line_length))
    shapes = [Limit(unit, most) for unit, most in bounds if most]
    shapes += [Limit(ITEMS[name], most) for name, most in destination.most_items]
    if destination.title_limit:
        shapes.append(Limit(in_title(UNITS[destination.unit]), destination.title_limit))
    if refused := destination.refused_characters:
        shapes.append(Limit(Unit("refused chars", lambda text: sum(map(text.count, refused))), 0))
    return tuple(shapes)


def _wrapped(destination: Destination, text: str) -> str:
    if all(unit.measure(text) <= most for unit, most in _shapes(destination)):
        return text
    return "\n".join(wrap(text, destination.line_length or 1, destination.lines or 1) or [text])
