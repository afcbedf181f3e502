"""Tables that only save time. They lie in the project's `cache` folder, outside the store, and may be deleted."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def read_cache(root: Path, name: str, schema: pa.Schema) -> pa.Table:
    """Empty where the file is missing or damaged."""
    try:
        with pq.ParquetFile(root / "cache" / f"{name}.parquet") as file:
            return file.read().cast(schema)
    except (OSError, ValueError):
        return schema.empty_table()


def write_cache(root: Path, name: str, table: pa.Table) -> None:
    (root / "cache").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root / "cache") as scratch:
        pq.write_table(table, Path(scratch, name))
        Path(scratch, name).replace(root / "cache" / f"{name}.parquet")
