"""A plain DuckDB client that checks a project until its standard input ends, and prints how many times it did.

python reader.py PROJECT/wildprint.duckdb staying|reconnecting PAUSE_S
"""

import select
import sys

import duckdb

# A commit adds a file's row, its media, its sightings and their crops together.
_CHECK = """
SELECT
    (SELECT count(*) FROM media),
    (SELECT count(DISTINCT media_id) FROM stored.files),
    (SELECT count(*) FROM stored.sightings SEMI JOIN stored.media USING (media_id)),
    (SELECT count(DISTINCT sighting_id) FROM stored.crops)
"""

if __name__ == "__main__":
    path, manner, pause_s = sys.argv[1:]
    connection, checks, most = duckdb.connect(path, read_only=True), 0, 0
    while not checks or not select.select([sys.stdin], [], [], float(pause_s))[0]:
        if manner == "reconnecting":
            connection.close()
            connection = duckdb.connect(path, read_only=True)
        media, contents, sightings, crops = connection.execute(_CHECK).fetchall()[0]
        if media != contents or sightings != crops or media < most:
            sys.exit(f"half a commit: {media=} {contents=} {sightings=} {crops=} {most=}")
        checks, most = checks + 1, media
    print(checks)
