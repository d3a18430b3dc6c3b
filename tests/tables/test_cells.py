import datetime
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from heldout.errors import HeldoutError, TooLargeError
from heldout.tables import options
from heldout.tables.cells import read_cells
from heldout.tables.columns import read_columns
from heldout.tables.options import ReadOptions
from heldout.tables.remarks import TableError

CLEAN = "city,rooms,price\nZürich,3,310\nSão Paulo,2,150\nOslo,5,820\n"
CELLS = {
    "city": ["Zürich", "São Paulo", "Oslo"],
    "rooms": ["3", "2", "5"],
    "price": ["310", "150", "820"],
}
STRICT = ReadOptions(likely_names=("price",), short_rows=False)


def cells_of(content, reading=STRICT):
    table = read_cells(content.encode() if isinstance(content, str) else content, "t.csv", reading)
    return {name: table.column(name) for name in table.names}


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "quotes": "".join(f'"{line}"\n'.replace(",", '", "') for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("\n", ",\n") + ",,,\n",
    "blank rows": CLEAN.replace("\nOslo", "\n\n  \n,,\nOslo"),
    "title": "Flats, by city\n\n" + CLEAN,
    "title that is the label": "Price,,\n,,\n" + CLEAN,
    "export details": "Exported:,2024-01-31\n# Source: survey\n" + CLEAN,
    "group names": "Place,Facts,\n" + CLEAN,
    "units": CLEAN.replace("price\n", "price\n,-,€\n"),
    "repeated header": CLEAN.replace("Oslo", "city,rooms,price\nOslo"),
    "total": CLEAN + "Total,10,1280\n",
    "footer": CLEAN + "\nFrom the survey\nSource:,town hall\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "xlsx": workbook(
        Notes=[["Read me"], ["first"]],
        Flats=[[], [None, "Flats"], *([None, *line.split(",")] for line in CLEAN.splitlines())],
    ),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(saved):
    assert cells_of(SAVED[saved]) == CELLS


@pytest.mark.parametrize("saved", [name for name in SAVED if name != "xlsx"])
def test_the_header_is_found_with_no_name_to_look_for(saved):
    assert cells_of(SAVED[saved], ReadOptions(short_rows=False)) == CELLS


def test_every_row_left_out_is_named_and_the_rest_keep_their_numbers():
    table = read_cells(f"Flats\n\n{CLEAN}\nTotal,10,1280\n".encode(), "t.csv")
    assert list(table.row_numbers) == [4, 5, 6]
    assert list(map(str, table.notes)) == [
        't.csv, row 1: Left out as a title: "Flats".',
        't.csv, row 8: Left out as a footer: "Total 10 1280".',
    ]


def test_a_category_named_total_is_data():
    assert cells_of("sex,price\nMale,1\nTotal,3\nMale,2\nTotal,5\n")["price"] == list("1325")


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "Muñoz"),
        ("cp1252", "m² at 20 °C"),
        ("cp1251", "Москва и Нижний Новгород"),
        ("cp932", "東京とさいたま"),
    ],
)
def test_a_windows_encoding_is_read_and_reported(encoding, word):
    table = read_cells(f"name,price\n{word},1\n".encode(encoding))
    assert table.column("name") == [word]
    assert encoding in table.notes[0].text


def test_a_stated_encoding_is_obeyed():
    assert cells_of("a,b\nΑθήνα,1\n".encode("cp1253"), ReadOptions(encoding="cp1253"))["a"] == [
        "Αθήνα"
    ]
    with pytest.raises(TableError, match="Cannot be read as klingon"):
        cells_of(CLEAN, ReadOptions(encoding="klingon"))


def test_a_roster_keeps_ids_as_text_and_rows_with_gaps():
    roster = "id;name;email\r\n00123;Léa;learner@example.org\r\n007;Other\r\n;Teacher\r\n"
    assert list(read_cells(roster.encode("utf-8-sig")).rows()) == [
        (2, {"id": "00123", "name": "Léa", "email": "learner@example.org"}),
        (3, {"id": "007", "name": "Other", "email": ""}),
        (4, {"id": "", "name": "Teacher", "email": ""}),
    ]


@pytest.mark.parametrize("likely_names", [(), ("Name",)])
def test_one_column_is_a_table(likely_names):
    read = cells_of('name\nlearner\n\n"Other, Ann"\nNA\n', ReadOptions(likely_names))
    assert read == {"name": ["learner", "Other, Ann", "NA"]}


def test_a_last_name_after_a_blank_row_stays_on_the_roster():
    roster = "name,email\nlearner,a@example.org\nother,b@example.org\n\nteacher,\n"
    assert cells_of(roster, ReadOptions())["name"] == ["learner", "other", "teacher"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "t.csv: The file is empty"),
        ("a,price\n", "row 1: There are no rows"),
        ("1,2\n3,4\n", "row 1: This row holds numbers"),
        ("a,price,a\n1,2,3\n", 'column "a": Columns 1 and 3 have the same name'),
        ("a,price\n1,2\n1,5,3\n", "row 3: The row has 3 cells but the header has 2"),
        ("a,b,price\n1,2,3\n1,3\n1,2,3\n", 'row 3, column "price": The row ends before'),
        ("a,b,price\n1,2,3\n1", 'row 3, column "b": The row ends before'),
        ('a,price\nx,1\n"y,2\nz,3\n', "row 3: A cell starts with a quote"),
        ("a,price,b\nx,1,\ny,2,5,\nz,3,4\n", "row 3: The row has 4 cells"),
        (b"PK\x03\x04 cut short", "Cannot be opened as a workbook"),
        (workbook(A=[["price"], [1]], B=[["price"], [2]]), 'any of the sheets "A", "B"'),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "workbook",
)
def test_a_refusal_names_the_place_and_the_cause(content, message):
    with pytest.raises(TableError, match=message):
        cells_of(content)


def test_the_sheet_and_header_row_can_be_chosen():
    content = workbook(A=[["x"], [1]], B=[["a", "b"], [2023, 2024], [5, 6]])
    assert cells_of(content, ReadOptions(sheet="b", header_row=2)) == {"2023": ["5"], "2024": ["6"]}


def test_a_workbook_gives_whole_ids_dates_errors_and_merged_cells():
    rows = [
        ["town", "id", "day", "price"],
        ["Oslo", 20240001, datetime.date(2024, 2, 1), "#DIV/0!"],
        [None, "007", datetime.datetime(2024, 2, 2, 9, 30), 0.1],
    ]
    assert cells_of(workbook(merge="A2:A3", A=rows)) == {
        "town": ["Oslo", "Oslo"],
        "id": ["20240001", "007"],
        "day": ["2024-02-01", "2024-02-02 09:30:00"],
        "price": ["#DIV/0!", "0.1"],
    }


def test_a_number_stored_in_a_workbook_is_never_taken_for_thousands():
    table = read_cells(workbook(A=[["a", "b"], [1.234, "2,5"]]))
    assert [column.values[0] for column in read_columns([table], "ab")] == [1.234, 2.5]


def test_a_file_name_is_not_a_pattern(tmp_path):
    (tmp_path / "t1.csv").write_text("a\nwrong\n")
    (tmp_path / "t[1].csv").write_text("a\nright\n")
    assert read_cells(tmp_path / "t[1].csv").column("a") == ["right"]


def test_a_table_past_a_limit_is_refused_before_its_rows_are_read(tmp_path):
    def never(done):
        raise AssertionError("rows were read")

    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(options.MAX_MEGABYTES * 2_000_000)
    far = openpyxl.Workbook()
    far.active["A1"] = far.active["XFD1048576"] = "x"
    far.save(tmp_path / "far.xlsx")
    for source, unit in [
        (tmp_path / "huge.csv", "MB"),
        (tmp_path / "far.xlsx", "columns"),
        (b"a\n" + b"1\n" * (options.MAX_ROWS + 1), "2,000,001 rows"),
        (",".join(f"c{at}" for at in range(2001)).encode() + b"\n1\n", "2,001 columns"),
        (",".join(f"c{at}" for at in range(1000)).encode() + b"\n" * 60_000, "cells"),
    ]:
        with pytest.raises(TooLargeError, match=f"{unit}; the limit is"):
            read_cells(source, progress=never)


PIECES = [*',;\t\n\r" .-(€\0', "1", "234", "e9", "a", "NA", "Total", "1/2/2024", " 9:30", "inf"]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.binary() | st.lists(st.sampled_from(PIECES)).map(lambda p: "".join(["a,b\n", *p]).encode())
)
def test_any_bytes_give_a_rectangle_or_a_message(content):
    try:
        table = read_cells(content)
        columns = read_columns([table], table.names)
    except HeldoutError as error:
        assert str(error).startswith("The table")
    else:
        assert {len(column.values) for column in columns} == {len(table)}
