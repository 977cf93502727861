"""What programs show: buttons, lists and small print."""

from string import ascii_uppercase

from .chance import Colour, any_colour, colour_against, pick
from .lettering import Stamp, span
from .prose import marked_lines, paragraphs, small_block
from .sheet import Sheet
from .tables import close_cells


def screenshot(sheet: Sheet) -> None:
    rng, size, pitch = sheet.rng, sheet.size, sheet.pitch + sheet.size
    accents = [any_colour(rng) for _ in range(3)]
    for y in sheet.rows(pitch):
        left = size * rng.uniform(0.3, 3)
        while left < sheet.width:
            room, kind, colour = size * rng.uniform(4, 16), rng.random(), None
            if kind < 0.35:
                fill = pick(rng, accents)
                box = [left, y - 1.2 * size, left + room, y + 0.6 * size]
                sheet.draw.rounded_rectangle(box, pick(rng, (0, size // 3, size)), fill)
                colour = colour_against(rng, fill, 90)
            if kind > 0.85:
                sheet.ornament(left, y - size, room / 2, 1.1 * size)
            elif kind < 0.75:
                words = sheet.phrase(room - size, int(rng.integers(1, 5)))
                sheet.write(words, left + room / 2, y, align=0.5, colour=colour)
            left += room + size * rng.uniform(0.5, 2)


def _badge(sheet: Sheet, stamp: Stamp, left: float, y: float, fill: Colour | None) -> float:
    """A count in a disc, or a key's name in its cap, on the baseline `y`. Gives its right end."""
    rng, size = sheet.rng, sheet.size
    height = size * rng.uniform(1.15, 1.7)
    width, middle = max(height, stamp.ink.shape[1] + 0.6 * size), y - 0.35 * size
    box = [left, middle - height / 2, left + width, middle + height / 2]
    radius = height * pick(rng, (0.15, 0.5, 0.5))
    sheet.draw.rounded_rectangle(box, int(radius), fill, None if fill else sheet.ink)
    sheet.centre(stamp, left + width / 2, middle, fill and colour_against(rng, fill, 90))
    return left + width


def badges(sheet: Sheet) -> None:
    """Lists whose lines are numbered, counted or given keys."""
    rng, size = sheet.rng, sheet.size
    for left, _, width, _ in sheet.panels(size * rng.uniform(12, 25), sheet.height):
        choices = pick(rng, (range(1, 10), range(1, 100), ascii_uppercase))
        stamps = sheet.stamps(str(pick(rng, choices)) for _ in range(8))
        stamps = [stamp for stamp in stamps if stamp.ink.shape[1] < 2 * size]
        fill = any_colour(rng) if rng.random() < 0.7 else None
        for y in sheet.rows(size * rng.uniform(1.9, 3.5)):
            words, x = sheet.phrase(width - 6 * size, int(rng.integers(4))), float(left + size)
            is_first = rng.random() < 0.4
            if stamps and is_first:
                x = _badge(sheet, pick(rng, stamps), x, y, fill) + size / 2
            sheet.write(words, x, y)
            if stamps and not is_first:
                _badge(sheet, pick(rng, stamps), x + span(words, sheet.space) + size, y, fill)


def _panes(sheet: Sheet) -> None:
    """Menus, file lists and code: short indented lines, some after an icon, some selected."""
    rng, size = sheet.rng, sheet.size
    for left, _, width, _ in sheet.panels(rng.uniform(130, 400), sheet.height):
        sheet.draw.line([left, 0, left, sheet.height], (128, 128, 128))
        colours = [sheet.ink] * 3 + [colour_against(rng, sheet.paper, 80) for _ in range(2)]
        has_icons, most = rng.random() < 0.4, pick(rng, (2, 4, 10))
        for y in sheet.rows(size * rng.uniform(1.3, 2.4)):
            x, colour = left + size * (2 + pick(rng, (0, 0, 1, 2))), pick(rng, colours)
            if rng.random() < 0.07:
                fill = any_colour(rng)
                sheet.draw.rectangle([left, y - size, left + width - 1, y + 0.3 * size], fill)
                colour = colour_against(rng, fill, 100)
            elif has_icons:
                sheet.ornament(x - 1.5 * size, y - 0.85 * size, size, size)
            words = sheet.phrase(left + width - x - size, int(rng.integers(most + 1)))
            sheet.write(words, x, y, colour=colour)


def small_print(sheet: Sheet) -> None:
    """A light or a dark theme, whose text may be grey."""
    rng = sheet.rng
    if rng.random() < 0.4:
        paper, ink = (rng.integers(45) + rng.integers(16, size=3)).tolist(), rng.integers(140, 256)
    else:
        paper, ink = [pick(rng, (255, 255, 248, 238))] * 3, rng.integers(165)
    sheet.start(tuple(paper), (int(ink),) * 3)
    layouts = (_panes, _panes, screenshot, paragraphs, marked_lines, small_block, close_cells)
    pick(rng, layouts)(sheet)
