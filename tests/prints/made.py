"""Marked prints and measurements for the tests."""

import numpy as np
import pyarrow as pa

from wildprint.connectors.outlines import write_outlines
from wildprint.connectors.rgbd import write_capture
from wildprint.pipeline.prints.curves import distances, to_points
from wildprint.pipeline.prints.index import REFERENCES, PrintIndex
from wildprint.pipeline.simulate.prints import simulate_foot, simulate_print


def mark(folder, count, **foot):
    prints = [simulate_print(simulate_foot(100 + seed, **foot), 100 + seed) for seed in range(count)]
    marks = {write_capture(folder, f"m{n}", made.capture): made.outlines for n, made in enumerate(prints)}
    write_outlines(folder / "outlines.csv", marks)
    return folder / "outlines.csv"


def outline_error(made, traced):
    found = {outline.part: to_points(outline.uv) for outline in traced.outlines}
    return np.mean([distances(to_points(points), found[part]).mean() for part, points in made.outlines.items()])


def measured(animal, step, noise=0.25, names=12, prefix="v"):
    """Measurements that vary by one between animals and by `noise` between steps."""
    values = 10 + np.random.default_rng(animal).normal(size=names)
    values += noise * np.random.default_rng([animal, step]).normal(size=names) * (step > 0)
    return {f"{prefix}{n}": value for n, value in enumerate(values.tolist())}


def references(animals, steps, side=None, **options):
    return [
        {
            "reference_id": f"{animal}/{step}/{side}/{options.get('prefix')}",
            "individual": f"a{animal}",
            "side": side,
            "trail": f"t{step % 3}",
            "measurements": measured(animal, step + 1, **options),
        }
        for animal in animals
        for step in range(steps)
    ]


def index_of(rows):
    return PrintIndex(pa.Table.from_pylist(rows, REFERENCES))
