import math

import pytest

from heldout.tables.cells import read_cells
from heldout.tables.columns import read_columns
from heldout.tables.options import ReadOptions
from heldout.tables.remarks import TableError


def read(cells, delimiter=",", beside="1", **settings):
    lines = [f"x{delimiter}other", *(f'"{cell}"{delimiter}"{beside}"' for cell in cells)]
    table = read_cells("\n".join(lines).encode(), "t.csv")
    return read_columns([table], table.names, ReadOptions(**settings))[0]


def values(column):
    return [
        None if math.isnan(value) else column.words[int(value)] if column.words else value
        for value in column.values
    ]


@pytest.mark.parametrize(
    ("cells", "delimiter", "expected"),
    [
        (["1.234", "2.500"], ",", [1.234, 2.5]),
        (["1,412", "201"], ",", [1412, 201]),
        (["1,412", "2,5"], ",", [1.412, 2.5]),
        (["1,412", "0,125"], ",", [1.412, 0.125]),
        (["1,234,567.5", "1,000"], ",", [1234567.5, 1000]),
        (["12,34,567", "5"], ",", [1234567, 5]),
        (["1.234,5", "1.000", "2,250"], ";", [1234.5, 1000, 2.25]),
        (["1\u00a0500,125", "980"], ";", [1500.125, 980]),
        (["1’234.5", "1.234"], ";", [1234.5, 1.234]),
        (["1.234", "5"], "\t", [1.234, 5]),
        (["1,5E-3", "2e3", ",5"], ";", [0.0015, 2000, 0.5]),
        (["−1.5", "(2.5)", "3-", "+4", "１２"], ",", [-1.5, -2.5, -3, 4, 12]),
        (["$1,200.50", "-$3", "($4)", "0"], ",", [1200.5, -3, -4, 0]),
        (["12,5 €", "3 €"], ";", [12.5, 3]),
        (["12%", "7.5 %"], ",", [12, 7.5]),
        (["80 m²", "95.5 m²"], ",", [80, 95.5]),
        (["1", "", "NA", "n/a", "?", "-", "#REF!", "2"], ",", [1, *[None] * 6, 2]),
        ([*["1"] * 3000, "2.5"], ",", [*[1] * 3000, 2.5]),
    ],
)
def test_numbers_get_their_right_value(cells, delimiter, expected):
    column = read(cells, delimiter)
    assert (column.kind, values(column)) == ("number", expected)


def test_a_comma_taken_for_thousands_is_reported():
    (note,) = read(["201", "1,412"]).notes
    assert str(note) == 't.csv, row 3, column "x": Read "1,412" as 1412.'


def test_another_column_or_a_setting_settles_the_decimal_mark():
    assert values(read(["1.234"], ";", beside="2,5")) == [1234]
    assert values(read(["1.234"], ";", beside="2.5")) == [1.234]
    assert values(read(["1,234"], ",", beside="2,5")) == [1.234]
    assert values(read(["1,234"], ";", decimal="point")) == [1234]
    assert values(read(["1,234"], ";", decimal="comma")) == [1.234]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["31/01/2024", "01/02/2024"], ["2024-01-31", "2024-02-01"]),
        (["1/31/2024", "2/1/2024"], ["2024-01-31", "2024-02-01"]),
        (["31.01.24", "01.02.64"], ["2024-01-31", "1964-02-01"]),
        (["2024/1/31", "", "1 Feb 2024"], ["2024-01-31", None, "2024-02-01"]),
        (["March 3rd, 2024", "Mon, 04-Mar-2024"], ["2024-03-03", "2024-03-04"]),
        (["1964-01", "Feb 1964"], ["1964-01-01", "1964-02-01"]),
        (["2024-01-31 00:00:00"], ["2024-01-31"]),
        (["1/31/2024 12:05 AM"], ["2024-01-31 00:05:00"]),
        (["1/31/2024 1:05 PM"], ["2024-01-31 13:05:00"]),
        (["2024-01-31T23:00-03:00"], ["2024-02-01 02:00:00"]),
    ],
)
def test_dates_in_any_order_become_iso(cells, expected):
    column = read(cells)
    assert (column.kind, values(column)) == ("date", expected)


def test_a_setting_settles_the_order_of_dates():
    assert values(read(["01/02/2024"], dates="day-first")) == ["2024-02-01"]
    assert values(read(["01/02/2024"], dates="month-first")) == ["2024-01-02"]


@pytest.mark.parametrize(
    "cells",
    [
        ["Help", "1999", "Yesterday"],
        ["None", "Brick"],
        ["EU", "NA", "AS"],
        ["1st", "2nd", "3rd", "3rd"],
        ["2020_01", "2020_02"],
        ["1.2.10", "1.3.11"],
        ["10-20", "20-30"],
        ["12A", "14C", "3F"],
    ],
)
def test_text_stays_as_written(cells):
    column = read(cells)
    assert (column.kind, values(column)) == ("text", cells)


@pytest.mark.parametrize("odd", ["MALE", "male.", "ｍａｌｅ"])
def test_two_spellings_of_a_category_are_reported(odd):
    (note,) = read(["male", "male", odd, "male"]).notes
    assert f'row 4, column "x": Kept "{odd}" apart from "male"' in str(note)


def test_na_among_words_is_empty():
    assert values(read(["north", "NA", ""])) == ["north", None, None]


def test_a_column_named_as_text_keeps_its_zeros():
    assert values(read(["00123", "NA", "3+"], text_columns=("X",))) == ["00123", "NA", "3+"]


@pytest.mark.parametrize(
    ("cells", "delimiter", "row", "cause"),
    [
        (["5", "1,234"], ";", 3, "could mean 1234 or 1.234"),
        (["5", "1.234"], ";", 3, "could mean 1234 or 1.234"),
        (["5", "1,234"], "\t", 3, "could mean 1234 or 1.234"),
        (["2.5", "2,5"], ";", 3, "disagree on whether the decimal mark"),
        (["1", "2", "about 3"], ",", 4, '"about 3" is not a plain number'),
        (["300", "200", "5k"], ",", 4, '"5k" is not a plain number'),
        (["5 kg", "6 kg", "300 g"], ",", 4, '"300 g" is not a number in kg'),
        (["$5", "$6", "€7"], ",", 4, '"€7" is not a number in $'),
        (["1", "-inf"], ",", 3, "is infinite"),
        (["01/01/2024", "01/02/2024"], ",", 3, "could be day-first or month-first"),
        (["31/01/2024", "01/30/2024"], ",", 3, 'is not day-first, unlike "31/01/2024"'),
        (["2024-01-31", "2024-01-30", "2024-02-30"], ",", 4, "is not a date"),
        (["31/12/49", "01/01/50"], ",", 2, "century"),
        (["2024-01-31 10:00Z", "2024-01-31 11:00"], ",", 3, "has no time zone"),
    ],
)
def test_a_doubtful_cell_is_refused_with_its_place(cells, delimiter, row, cause):
    with pytest.raises(TableError) as refusal:
        read(cells, delimiter)
    assert str(refusal.value).startswith(f't.csv, row {row}, column "x": ')
    assert cause in str(refusal.value)


def test_a_total_with_no_name_is_refused():
    table = read_cells(b"a,b\n1,2\n2,3\n3,5\n4,7\n5,9\n15,26\n", "t.csv")
    with pytest.raises(TableError, match="row 7: Each number in the last row is the sum"):
        read_columns([table], table.names)


def test_every_bad_column_is_reported_at_once():
    table = read_cells(b"a,b\n1,2\n3,4\nx,5\n6,y\n")
    with pytest.raises(TableError) as refusal:
        read_columns([table], table.names)
    assert [(fault.row, fault.column) for fault in refusal.value.faults] == [(4, "a"), (5, "b")]
