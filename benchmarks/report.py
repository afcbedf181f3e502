"""Timing and tables for the benchmarks' pages."""

import time
from collections.abc import Callable, Iterable, Mapping


def cpu_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The least CPU time that `work` takes in this process."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def table(rows: Iterable[Mapping[str, object]]) -> str:
    """Rows with the same keys, as a Markdown table."""
    rows = list(rows)
    lines = [rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
