from itertools import chain

import numpy as np
import pytest


def assert_order(sheet, angle=0.0):
    found, wanted = sheet.read(angle)
    assert list(chain(*found)) == list(chain(*wanted))


@pytest.mark.parametrize(
    ("count", "gutter", "justify", "angle"),
    [
        (2, 22, True, 0),
        (2, 20, False, 3),
        (3, 24, True, 90),
        (3, 50, False, 178),
        (4, 30, True, 270),
    ],
)
def test_a_page_of_columns_whose_breaks_line_up(sheet, count, gutter, justify, angle):
    whole = count * (440 + gutter) - gutter
    sheet.line(0, 0, [60, 80])
    sheet.line(whole - 25, 0, [25])
    sheet.line(whole / 2 - 150, 70, [120, 90, 80])
    sheet.prose(0, 130, whole, 3, justify)
    for column in range(count):
        for top in (250, 500):
            sheet.prose(column * (440 + gutter), top, 440, 6, justify)
    sheet.line(0, 750, [70, 50])
    found, wanted = sheet.read(angle)
    assert list(chain(*found)) == list(chain(*wanted))
    assert {line[0] for line in wanted} <= {line[0] for line in found}  # no gutter is crossed
    assert len(found) < 1.1 * len(wanted)  # a river of wide spaces may part a few lines


@pytest.mark.parametrize(("top", "rows"), [(14, 12), (0, 3), (140, 7), (-84, 15)])
def test_a_second_column_that_is_out_of_step_or_of_another_length(sheet, top, rows):
    sheet.prose(0, 0, 440, 12)
    sheet.prose(480, top, 440, rows)
    assert_order(sheet)


def test_a_paragraphs_last_line_that_reaches_over_two_of_three_columns(sheet):
    sheet.prose(0, 0, 1380, 2)
    sheet.prose(0, 56, 700, 1)
    for left in (0, 470, 940):
        sheet.prose(left, 100, 440, 8)
    assert_order(sheet)


def test_two_articles_one_over_the_other(sheet):
    for top in (0, 330):
        sheet.line(200, top, [150, 200, 140])
        sheet.prose(0, top + 50, 440, 8)
        sheet.prose(470, top + 50, 440, 8)
    assert_order(sheet)


def test_a_chat_is_read_downwards(sheet):
    sheet.line(0, 0, [50])
    sheet.line(650, 0, [50])
    for message in range(8):
        sheet.prose(400 * (message % 2), 40 + 90 * message, 300, 2, justify=False)
    assert_order(sheet)


def test_a_menu_beside_an_article(sheet):
    for row in range(8):
        sheet.line(0, 7 + 45 * row, [sheet.rng.uniform(50, 120)])
    sheet.prose(200, 0, 700, 14, justify=False)
    assert_order(sheet)


@pytest.mark.parametrize(("drift", "angle"), [(0, 0), (0, -4), (9, 0), (-9, 181)])
def test_a_receipts_item_stays_with_its_price(sheet, drift, angle):
    sheet.line(170, 0, [90, 110])
    for row in range(16):
        y, price = 60 + 30 * row + 40 * (row > 12), sheet.rng.uniform(45, 75)
        if row <= 12:
            sheet.line(0, y, [11])
        sheet.line(40, y, sheet.rng.uniform(50, 100, sheet.rng.integers(1, 4)), 13)
        sheet.line(560 - price, y + drift, [price])
    assert_order(sheet, angle)


@pytest.mark.parametrize("is_centred", [False, True])
def test_a_table_is_read_by_rows_and_a_cell_stays_whole(sheet, is_centred):
    top = 0
    for rows in (1, 2, 1, 3, 2, 1, 1, 2):
        y = top + 14 * (rows - 1) * is_centred
        sheet.line(0, y, [sheet.rng.uniform(50, 110)])
        sheet.prose(190, top, 420, rows, justify=False)
        sheet.line(720, y, [60])
        top += 28 * rows + 18
    assert_order(sheet)


@pytest.mark.parametrize(
    ("widths", "last", "is_folded"),
    [((110, 30), 14, True), ((110, 30), 15, False), ((40, 40), 14, False)],
)
def test_a_table_in_two_halves_is_told_from_one_table_and_a_grid(sheet, widths, last, is_folded):
    sheet.line(0, 0, [70, 50])
    places = [(half, row) for half, rows in enumerate((15, last)) for row in range(rows)]
    for half, row in places if is_folded else sorted(places, key=lambda place: place[1]):
        for left, width in zip((0, 180), widths, strict=True):
            sheet.line(360 * half + left, 45 + 28 * row, [width])
    assert_order(sheet)


def test_a_form_keeps_each_label_with_its_value(sheet):
    for row in range(14):
        sheet.line(0, 34 * row, sheet.rng.uniform(40, 90, sheet.rng.integers(1, 3)))
        sheet.line(280, 34 * row, sheet.rng.uniform(40, 90, sheet.rng.integers(1, 5)))
    assert_order(sheet)


def test_an_index_in_two_columns(sheet):
    for left, gap in ((0, 4), (460, 9)):
        for row in range(16):
            y = 28 * row + 42 * (row > gap)
            sheet.line(left, y, [sheet.rng.uniform(50, 140)])
            sheet.line(left + 400, y, [26])
    assert_order(sheet)


def test_an_index_whose_columns_stay_in_step(sheet):
    for left in (0, 560):
        for row in range(36):
            if left or row not in (20, 21):
                sheet.line(left, 28 * row, [sheet.rng.uniform(100, 300)])
                sheet.line(left + 490, 28 * row, [26])
    assert_order(sheet)


def test_typewriting_has_no_gutters_though_its_spaces_line_up(sheet):
    for row in range(20):
        letters = np.r_[10, 8, 4, sheet.rng.integers(2, 9, 7)]
        sheet.line(0, 28 * row, 14 * letters - 2, 16)
    found, wanted = sheet.read()
    assert found == wanted


def test_a_row_of_cells_between_full_lines_is_not_one_line(sheet):
    sheet.prose(0, 0, 440, 4)
    for left, width in ((0, 150), (195, 50), (370, 70)):
        sheet.line(left, 112, [width])
    sheet.prose(0, 140, 440, 4)
    found, wanted = sheet.read(0.0)
    assert found == wanted


def test_a_word_missed_or_found_twice_does_not_break_its_line(sheet):
    sheet.prose(0, 0, 900, 8)
    del sheet.lines[2][4]
    x, y, width, height = sheet.lines[5][6]
    sheet.lines[5].insert(7, (x + 3, y + 4, 0.6 * width, 0.6 * height))
    found, wanted = sheet.read()
    assert found == wanted
