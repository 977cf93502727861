"""What is wrong with a data set, and where."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from types import TracebackType

from ..errors import InputError

logger = logging.getLogger("text_det2.formats")

# What taking apart a value of the wrong type or shape raises.
_MALFORMED = (AttributeError, LookupError, OverflowError, TypeError, ValueError)


@dataclass(frozen=True, slots=True)
class Fault:
    """One finding. A note is something to know of; any other fault is something to mend."""

    kind: str
    file: str
    place: str
    cause: str
    is_note: bool = False

    def __str__(self) -> str:
        return f"{self.file}{', ' if self.place else ''}{self.place}: {self.cause}"


class Catch:
    """A context that records malformed content as a fault, so that reading can go on."""

    __slots__ = ("_faults", "_file", "_place")

    def __init__(self, faults: list[Fault], file: str, place: str) -> None:
        self._faults, self._file, self._place = faults, file, place

    def __enter__(self) -> str:
        return self._place

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        if not isinstance(error, _MALFORMED) or isinstance(error, InputError):
            return False
        if isinstance(error, KeyError):
            cause = f"{error} is missing"
        elif isinstance(error, ValueError):
            cause = str(error)
        else:
            cause = f"a value has the wrong type or length ({error})"
        self._faults.append(Fault("unreadable label", self._file, self._place, cause))
        return True


def raise_or_log(faults: list[Fault]) -> None:
    """Raise the first real fault. If there are only notes, log one of each kind, with a count."""
    if errors := [fault for fault in faults if not fault.is_note]:
        more = f" ({len(errors) - 1} more: `text-det2 check` lists them)" if errors[1:] else ""
        raise InputError(f"{errors[0]}{more}")
    by_kind = defaultdict(list)
    for fault in faults:
        by_kind[fault.kind].append(fault)
    for first, *others in by_kind.values():
        logger.warning("%s%s", first, f" (and {len(others)} more like it)" if others else "")


def excerpt(value: object) -> str:
    """The start of a value, quoted, for a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")
