"""What programs show: buttons, lists and small print."""

from .chance import any_colour, colour_against, pick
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
