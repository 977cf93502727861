"""What is wrong with a data set, and where."""

import logging
from collections import defaultdict
from dataclasses import dataclass

from ..errors import InputError

logger = logging.getLogger("text_det2.formats")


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
