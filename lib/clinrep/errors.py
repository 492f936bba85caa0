"""The errors that the command line tells without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from math import ceil

RUN_MINUTES, FIT_MINUTES = 60, 10  # the most of one core that a notebook, and one fit, may need


class InputError(ValueError):
    """A mistake in a file or parameter, told in sentences that name it and its remedy."""

    def _render_traceback_(self) -> list[str]:
        # Jupyter shows this in place of a traceback.
        return [str(self)]


class RunFailed(RuntimeError):
    """A notebook stopped for a reason other than a user's mistake."""


def refuse(problems: Iterable[str]) -> None:
    """Raise one error that lists every problem, if there are any."""
    found = list(problems)
    if found:
        raise InputError(found[0] if len(found) == 1 else "\n- ".join([f"{len(found)} problems:", *found]))


def too_long(what: str, size: float, remedy: str, limit: int = RUN_MINUTES, unit: str = "") -> list[str]:
    """Return the refusal for work over its limit, or nothing. With no `unit`, `size` is in minutes."""
    found = f"{ceil(size):,} {unit}" if unit else f"about {ceil(size):,} minutes on one core"
    sentence = f"{what} would take too long: {found}, and the limit is {limit:,}. {remedy}"
    return [sentence] if size > limit else []


def suggest(name: str, known: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the nearest known name, or nothing."""
    by_folded = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
