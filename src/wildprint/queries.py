"""Users' own SQL, and its results as text."""

import csv
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from wildprint.connectors.spreadsheets import as_text
from wildprint.connectors.store.store import Parameters, Store
from wildprint.schemas.errors import WildprintError

TABLE_ROWS = 200

VIEWS = """
SELECT view_name AS view, v.comment AS holds, string_agg(column_name, ', ' ORDER BY column_index) AS columns
FROM duckdb_views() v JOIN duckdb_columns() c ON c.table_oid = v.view_oid AND c.database_name = v.database_name
WHERE v.database_name = current_database() AND v.schema_name = 'main' AND NOT v.internal
GROUP BY ALL ORDER BY 1
"""


@contextmanager
def relation(store: Store, query: str, parameters: Parameters = ()) -> Iterator[duckdb.DuckDBPyRelation]:
    with store.connect() as connection:
        try:
            result = connection.sql(query, params=parameters or None)
            yield connection.sql("SELECT true AS done") if result is None else result
        except duckdb.Error as error:
            raise WildprintError(re.sub(r"\s*\n\s*", " ", str(error).partition("\n\nLINE")[0].strip())) from None


def print_table(result: duckdb.DuckDBPyRelation) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
    result.show(max_width=width, max_rows=TABLE_ROWS, max_col_width=60, null_value="")


def print_csv(result: duckdb.DuckDBPyRelation) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(as_text, result.columns))
    is_text = [str(column_type) == "VARCHAR" for column_type in result.types]
    for row in result.select("COLUMNS(*)::VARCHAR").iter_rows():
        writer.writerow(as_text(cell) if text and cell else cell for cell, text in zip(row, is_text, strict=True))


def print_json(result: duckdb.DuckDBPyRelation) -> None:
    objects = result.query("result_row", "SELECT to_json(result_row) FROM result_row")
    assert objects is not None
    sys.stdout.write("[")
    for number, (text,) in enumerate(objects.iter_rows()):
        sys.stdout.write((",\n" if number else "\n") + text)
    sys.stdout.write("\n]\n")
