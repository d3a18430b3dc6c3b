"""The one reader of CSV, TSV and xlsx files, as people save them.

`cells.read_cells` finds the table in a file and keeps every cell as text, which suits a roster.
`columns.read_columns` then decides what each column holds, across one file or several.
"""
