"""A project on disk: immutable Parquet files, the log that commits them, and a DuckDB file of views."""
