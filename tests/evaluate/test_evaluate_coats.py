import csv
import shutil
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from wildprint.cli import app
from wildprint.evaluation import evaluate
from wildprint.pipeline.evaluate.metrics import ranking_figures, right_at_precision
from wildprint.pipeline.evaluate.samples import Sample, encounters
from wildprint.pipeline.evaluate.trials import Answer, Sampler
from wildprint.pipeline.simulate.coats import photograph
from wildprint.pipeline.simulate.frames import Visitor, trap_frame, write_jpeg
from wildprint.schemas.errors import WildprintError

QUICK = {"profile": "fast", "cropped": True, "queries": 30, "animals": [6]}
DAWN = datetime(2025, 3, 1, 6)


@pytest.fixture(scope="module")
def herd(tmp_path_factory):
    """Six zebras, each in two pictures on each of two days."""
    folder = tmp_path_factory.mktemp("herd")
    for animal, shot in np.ndindex(6, 4):
        time = DAWN + timedelta(days=shot // 2, seconds=shot)
        write_jpeg(folder / f"00{animal}" / "left" / f"{shot}.jpg", photograph(animal, shot, species="zebra"), time)
    return folder


def sample(individual, minutes=None, side=None):
    return Sample("", individual, side, None if minutes is None else DAWN + timedelta(minutes=minutes), b"", None)


def test_every_matcher_is_measured_on_both_splits(herd, tmp_path):
    tables = evaluate(herd, matchers=["all"], out=tmp_path / "results", **QUICK)
    assert tables["counts"].to_pylist() == [
        {"labelled": 24, "used": 24, "with_time": 24, "individuals": 6, "flanks": 6}
    ]
    mrr = {(row["matcher"], row["split"]): row["mrr"] for row in tables["ranking"].to_pylist()}
    assert len(mrr) == 8
    assert min(mrr["patterns", "encounter"], mrr["stripecodes", "encounter"]) > 0.9 > mrr["co1", "encounter"]
    for row in tables["decisions"].to_pylist():
        assert row["known"] + row["strangers"] == 30
        assert (row["known_matched"] is None) == (row["matcher"] in ("eigenface", "co1"))
    assert len(tables["mislabelled"]) == len(tables["rejects"]) == 0
    assert (tmp_path / "results" / "ranking.png").read_bytes().startswith(b"\x89PNG")
    with (tmp_path / "results" / "ranking.csv").open() as file:
        assert [float(row["mrr"]) for row in csv.DictReader(file)] == pytest.approx(list(mrr.values()))


@pytest.mark.parametrize("matcher", ["eigenface", "co1"])
def test_a_baseline_knows_a_picture_under_another_exposure(matcher, tmp_path):
    for animal, exposure in np.ndindex(6, 2):
        picture = photograph(animal, 0, species="zebra") * (1 - 0.1 * exposure)
        write_jpeg(tmp_path / str(animal) / f"{exposure}.jpg", picture.astype(np.uint8))
    assert evaluate(tmp_path, matchers=[matcher], **QUICK)["ranking"]["top_1"][0].as_py() > 0.8


def test_the_misfiled_picture_alone_is_listed_and_bad_files_are_rejected(herd, tmp_path):
    folder = shutil.copytree(herd, tmp_path / "herd")
    misfiled = (folder / "001/left/0.jpg").rename(folder / "004/left/misfiled.jpg")
    shutil.copy(folder / "002/left/0.jpg", folder / "002/left/copy.jpg")
    (folder / "003/left/empty.jpg").touch()
    tables = evaluate(folder, **QUICK)
    [suspect] = tables["mislabelled"].to_pylist()
    assert (suspect["path"], suspect["labelled"], suspect["looks_like"]) == (str(misfiled), "004", "001")
    copy, empty = tables["rejects"]["reason"].to_pylist()
    assert "a copy of" in copy
    assert empty == "empty file"


def test_a_listing_ties_each_name_to_its_box(tmp_path):
    lines = ["path,individual,x,y,w,h"]
    for shot in range(3):
        visitors = [Visitor(0, x=0.25, species="zebra"), Visitor(1, x=0.75, species="zebra")]
        frame, boxes = trap_frame(1, shot, visitors)
        write_jpeg(tmp_path / f"{shot}.jpg", frame)
        lines += [",".join(map(str, (f"{shot}.jpg", name, *box))) for name, box in zip("AB", boxes, strict=True)]
    (tmp_path / "list.csv").write_text("\n".join(lines))
    ranking = evaluate(tmp_path / "list.csv", profile="fast", queries=10)["ranking"]
    assert ranking.select(["split", "animals", "mrr"]).to_pylist() == [{"split": "random", "animals": 2, "mrr": 1}]


def test_results_never_overwrite_the_listing_and_keep_names_as_text(herd, tmp_path):
    rows = [f"{path},={path.parents[1].name}" for path in sorted(herd.rglob("*.jpg"))]
    rows[0] = rows[0].replace("=000", "=005")
    listing = tmp_path / "ranking.csv"
    listing.write_text(text := "\n".join(["path,individual", *rows]))
    options = QUICK | {"queries": 1}
    with pytest.raises(WildprintError, match="overwritten"):
        evaluate(listing, matchers=["co1"], out=tmp_path, **options)
    assert listing.read_text() == text
    evaluate(listing, out=tmp_path / "results", **options)
    assert ",'=005,'=000," in (tmp_path / "results" / "mislabelled.csv").read_text()


def test_a_large_source_is_sampled_down_and_a_seed_repeats(herd):
    first, second = (evaluate(herd, matchers=["co1"], profile="fast", queries=10, max_pictures=8) for _ in range(2))
    assert first["counts"].select(["labelled", "used"]).to_pylist() == [{"labelled": 24, "used": 8}]
    assert first["ranking"].drop_columns("query_ms") == second["ranking"].drop_columns("query_ms")


@pytest.mark.parametrize(
    ("below", "options", "cause"),
    [
        ("", {"matchers": ["sift"]}, "choose from patterns"),
        ("", {"animals": [7]}, "cannot be drawn from 6"),
        ("", {"queries": 0}, "queries must be"),
        ("", {"profile": "quick"}, "profile"),
        ("000", {}, "two individuals"),
        ("000/left", {}, "names no individuals"),
        ("nowhere", {}, "no such file"),
    ],
)
def test_what_cannot_be_measured_names_its_cause(herd, below, options, cause):
    with pytest.raises(WildprintError, match=cause):
        evaluate(herd / below, **QUICK | options)


def test_the_command_prints_the_tables(herd):
    options = "--profile fast --matcher StripeCodes --animals 3 --references 1 --references 2 --queries 10"
    result = CliRunner().invoke(app, ["evaluate", str(herd), *options.split()])
    assert result.exit_code == 0, result.output
    assert result.stdout.count("stripecodes") == 8
    assert "Labels to check: none" in result.stdout


def test_an_encounter_is_one_individuals_unbroken_run_of_pictures():
    samples = [sample("A", 50), sample("A", 0), sample("A", 25), sample("A", 90), sample("B", 25), sample("A")]
    assert encounters(samples).tolist() == [1, 1, 1, 3, 4, 5]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.builds(sample, st.sampled_from("ABCD"), st.integers(0, 300), st.sampled_from(["left", "right"])), min_size=1
    ),
    st.integers(1, 3),
)
def test_no_query_shares_an_encounter_with_a_reference(samples, each):
    samples = [*samples, sample("E")]
    numbers, random = encounters(samples), np.random.default_rng(0)
    sampler = Sampler(samples, numbers)
    closed = sampler.closed(len(sampler.flanks), each, 5, random)
    for references, queries in closed + sampler.open(each, 5, random):
        assert not set(numbers[references]) & set(numbers[queries])
    for references, _ in closed:
        flanks = [(samples[row].individual, samples[row].side) for row in references]
        assert len(set(flanks)) == len(sampler.flanks)
        assert max(map(flanks.count, flanks)) <= each


def test_an_animal_that_is_no_candidate_counts_as_a_miss():
    figures = ranking_figures([Answer(0, True, rank, None, 0.002) for rank in (1, 2, 8, np.inf, np.inf)])
    expected = {"queries": 5, "mrr": 0.325, "median_rank": 8, "top_1": 0.2, "top_5": 0.4, "top_10": 0.6, "query_ms": 2}
    assert figures == pytest.approx(expected)


def test_a_threshold_cannot_split_answers_of_equal_confidence():
    right = np.array([True, True, False, True])
    assert right_at_precision(np.array([0.9, 0.8, 0.7, 0.6]), right, 0.99) == 2
    assert right_at_precision(np.array([0.9, 0.8, 0.8, 0.6]), right, 0.99) == 1
    assert right_at_precision(np.array([0.9, 0.8, 0.8, 0.6]), right, 0.75) == 3
