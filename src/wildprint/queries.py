"""Users' own SQL, and its results as text."""

import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from wildprint.connectors.spreadsheets import write_csv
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
    with tempfile.TemporaryDirectory() as folder:
        write_csv(result, f"{folder}/result.csv")
        with Path(folder, "result.csv").open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)


def print_json(result: duckdb.DuckDBPyRelation) -> None:
    objects = result.query("result_row", "SELECT to_json(result_row) FROM result_row")
    assert objects is not None
    sys.stdout.write("[")
    for number, (text,) in enumerate(objects.iter_rows()):
        if "NaN" in text or "Infinity" in text:  # DuckDB writes these numbers, which JSON lacks
            text = json.dumps(json.loads(text, parse_constant=lambda _: None), ensure_ascii=False)
        sys.stdout.write((",\n" if number else "\n") + text)
    sys.stdout.write("\n]\n")
