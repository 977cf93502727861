"""Choosing the classes that are text, in labels that have several."""

from collections import Counter
from collections.abc import Iterable

from .faults import Fault, excerpt
from .records import ImageLabels, Region, is_dont_care_class

TEXT_CLASSES = frozenset({"text", "texts", "word", "words"})

_MOST_LISTED = 20
_MOST_LABELME_CLASSES = 20


def select_classes(
    records: list[ImageLabels], wanted: Iterable[str] | None, role: str | None, faults: list[Fault]
) -> None:
    """Drop the regions of other classes than the `wanted`, or report that a choice is needed."""
    _mark_labelme_dont_cares([record for record in records if record.format == "labelme"])
    if not (used := _count_classes(records)):
        return
    labelled = next(record for record in records if any(r.classes for r in record.regions))
    if labelled.format == "coco_results":  # its ground truth's choice holds, when they are paired
        return
    names = set(map(_folded, used))
    known = names | set(map(_folded, (labelled.categories or {}).values()))
    if any(not (r.classes or r.ignore) for record in records for r in record.regions):
        known.add("text")
    chosen = {
        _folded(name)
        for entry in ([wanted] if isinstance(wanted, str) else wanted or ())
        for name in ([entry] if _folded(entry) in known else entry.split(","))
        if name.strip()
    }
    if role == "detections":  # a detector has its own names, and often only `text`
        chosen = chosen & known if chosen & names else set()

    def report(cause: str, is_note: bool = False) -> None:
        faults.append(Fault("several classes", labelled.source, "", cause, is_note))

    if unknown := chosen - known:
        report(f"has no class {excerpt(min(unknown))}. Its classes are {_listed(used)}")
    elif chosen:
        _keep(records, chosen)
    elif len(names) > 1:
        is_labelme = labelled.format == "labelme"
        if _are_classes(used) if is_labelme else names & TEXT_CLASSES:
            report(
                f"has the classes {_listed(used)}. Say which are text, as in --classes "
                f"{min(names & TEXT_CLASSES)} (`classes` in Python). Several go with commas between"
            )
        elif not is_labelme:
            report(f"every class is taken as text: {_listed(used)}", is_note=True)


def _count_classes(records: list[ImageLabels]) -> Counter[str]:
    regions = (region for record in records for region in record.regions if not region.ignore)
    return Counter(name for region in regions for name in region.classes)


def _mark_labelme_dont_cares(records: list[ImageLabels]) -> None:
    """Only the whole set shows whether the label "ignore" is a class or a word on a sign."""
    if _are_classes(_count_classes(records)):
        for region in (region for record in records for region in record.regions):
            if any(map(is_dont_care_class, region.classes)) and not region.ignore:
                region.ignore, region.text = True, None


def _are_classes(labels: Counter[str]) -> bool:
    """LabelMe's labels may be transcriptions, which are many and seldom the word "text"."""
    texts = sum(count for label, count in labels.items() if is_text_class(label))
    return texts > 0 and (len(labels) <= _MOST_LABELME_CLASSES or 2 * texts >= labels.total())


def _keep(records: list[ImageLabels], chosen: set[str]) -> None:
    def is_kept(region: Region) -> bool:
        return region.ignore or not chosen.isdisjoint(map(_folded, region.classes or ("text",)))

    for record in records:
        record.regions = list(filter(is_kept, record.regions))
        if record.categories:
            record.chosen_ids = frozenset(
                key
                for key, name in record.categories.items()
                if _folded(name) in chosen or is_dont_care_class(name)
            )


def is_text_class(name: str) -> bool:
    return _folded(name) in TEXT_CLASSES


def _folded(name: str) -> str:
    return name.strip().casefold()


def _listed(counts: Counter[str]) -> str:
    listed = ", ".join(f"{excerpt(name)} ({n:,})" for name, n in counts.most_common(_MOST_LISTED))
    more = len(counts) - _MOST_LISTED
    return f"{listed} and {more:,} more" if more > 0 else listed
