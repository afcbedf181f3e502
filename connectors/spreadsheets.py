"""Keeps users' text from running as a formula when a CSV file is opened in a spreadsheet."""

import duckdb

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(cell: str) -> str:
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def write_csv(result: duckdb.DuckDBPyRelation, path: str) -> None:
    """A query's result, with `as_text` applied by DuckDB: row by row in Python takes several times as long."""
    starts, columns = ", ".join(str(ord(start)) for start in _FORMULA_STARTS), []
    for number, (name, column_type) in enumerate(zip(result.columns, result.types, strict=True), 1):
        cell = f"#{number}"
        if str(column_type) == "VARCHAR":
            cell = f"if(unicode({cell}) IN ({starts}), '''' || {cell}, nullif({cell}, ''))"
        columns.append(duckdb.SQLExpression(cell).alias(as_text(name)))
    result.select(*columns).write_csv(path, header=True)
