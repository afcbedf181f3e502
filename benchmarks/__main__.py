"""Runs each bench_NAME.py, and writes its docstring (title and method) and its figures to docs/benchmarks/NAME.md."""

import importlib
import os
import platform
import sys
from pathlib import Path

from benchmarks.data import Unavailable
from wildprint.native import isa

HERE = Path(__file__).parent
PAGES = HERE.parent / "docs" / "benchmarks"


def publish(name: str) -> None:
    module = importlib.import_module(f"benchmarks.bench_{name}")
    title, _, method = (module.__doc__ or name).partition("\n")
    machine = f"{os.cpu_count()} {platform.machine()} cores with {isa.in_use()} kernels"
    page = f"# {title}\n\n{method.strip()}\n\n{module.figures()}\n\n`python -m benchmarks {name}`, on {machine}.\n"
    PAGES.mkdir(exist_ok=True)
    (PAGES / f"{name}.md").write_text(page)
    print(page)


if __name__ == "__main__":
    for name in sys.argv[1:] or sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py")):
        try:
            publish(name)
        except Unavailable as reason:
            print(f"skipped {name}: {reason}", file=sys.stderr)
