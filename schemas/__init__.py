"""Records, Arrow tables, SQL views, settings and the format version."""
