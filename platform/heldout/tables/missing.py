"""The ways in which a cell says that it has no value."""

SPREADSHEET_ERRORS = frozenset(
    ["#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!"]
)

# In any column.
MISSING = SPREADSHEET_ERRORS | frozenset(
    ["", "NA", "N/A", "n/a", "N/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", r"\N"]
)

# Among words these may be values: "None" is a kind of garage.
MISSING_FIGURE = MISSING | frozenset(
    spelling
    for mark in (
        "-",
        "--",
        "–",
        "—",
        "?",
        ".",
        "..",
        "na",
        "n.a.",
        "nan",
        "null",
        "none",
        "missing",
    )
    for spelling in (mark, mark.upper(), mark.title())
)
