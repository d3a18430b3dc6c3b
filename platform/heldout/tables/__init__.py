"""The one reader of CSV and xlsx files."""
