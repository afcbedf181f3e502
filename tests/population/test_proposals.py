"""Proposals in projects of simulated animals."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from benchmarks.bench_proposals import photos, run_photos
from tests import needs
from tests.locate.needs import model
from tests.population.fieldwork import add_pair
from tests.surveys import listing, photo, rows
from wildprint import Project
from wildprint.pipeline.population import pool
from wildprint.pipeline.population.look_alikes import look_alikes
from wildprint.pipeline.population.proposals import refresh_proposals
from wildprint.pipeline.simulate.coats import photograph
from wildprint.pipeline.simulate.frames import write_jpeg
from wildprint.pipeline.workshop import workshop_for


@pytest.fixture
def project(tmp_path):
    return Project.init(tmp_path / "project", profile="fast")


def run(project, *names, **columns):
    """Photos named by animal, flank and shot, as in 0l1."""
    folder, sides = project.path.parent, {"l": "left", "r": "right"}
    listed = [
        {"path": photo(folder / f"{name}.jpg", int(name[0]), int(name[2]), sides[name[1]]), "side": sides[name[1]]}
        for name in names
    ]
    project.run(listing(folder / "photos.csv", [row | columns for row in listed]), cropped=True)


def proposals(project, progress=None):
    refresh_proposals(workshop_for(project.path), progress)
    members = defaultdict(list)
    for name, path in rows(project, "SELECT proposal, path FROM sightings WHERE proposal IS NOT NULL ORDER BY path"):
        members[name].append(Path(path).stem)
    return {" ".join(stems): name for name, stems in members.items()}


def test_photos_are_grouped_by_animal_under_ids_that_outlast_new_photos_and_decisions(project):
    run(project, "0l0", "0l1", "0l2", "1l0", "1l1", "2l0")
    first = proposals(project)
    assert first == {"0l0 0l1 0l2": "P-001", "1l0 1l1": "P-002", "2l0": "P-003"}
    assert rows(project, "SELECT count(*) FROM individuals") == [(0,)]
    run(project, "1l2", "3l0")
    second = proposals(project)
    assert second == {"0l0 0l1 0l2": "P-001", "1l0 1l1 1l2": "P-002", "2l0": "P-003", "3l0": "P-004"}

    activities = []
    project.decide("new", "P-001", name="Asha")
    assert "P-001" not in proposals(project, lambda activity, *_: activities.append(activity)).values()
    assert activities == []
    project.decide("undo")
    assert proposals(project) == second
    commit = workshop_for(project.path).store.log.head().number
    proposals(project)
    assert workshop_for(project.path).store.log.head().number == commit


def test_flanks_join_only_through_an_encounter_that_shows_both(project):
    run(project, "0l0", "0l1", "0r2", "0r3", "1l0", "2r0")
    assert {"0l0 0l1", "0r2 0r3"} <= proposals(project).keys()
    run(project, "0l4", "0r5", station="Ford", captured_at="2026-03-01 12:00")
    assert "0l0 0l1 0l4 0r2 0r3 0r5" in proposals(project)


def test_twins_in_one_frame_are_never_one_proposal(project, tmp_path):
    twins = add_pair(project, tmp_path, 0, 0)
    project.decide("pick", *twins)
    run(project, "0l0", "0l1", "1l0", "2l0")
    (with_a_twin,) = (members for members in proposals(project) if "0l0" in members)
    assert with_a_twin == "0l0 0l1 pair"


def test_whole_frames_wait_for_the_species(project, tmp_path):
    store = workshop_for(project.path).store
    first, _ = add_pair(project, tmp_path, 0, 1)
    assert pool.awaits_species(store)
    assert proposals(project) == {}
    assert look_alikes(workshop_for(project.path)) == []
    project.decide("pick", first)
    assert not pool.awaits_species(store)
    assert list(proposals(project)) == ["pair"]


def test_a_known_animal_is_not_proposed_unless_a_person_rejects_it(project):
    run(project, "0l0", "0l1", "0l2", "1l0", "1l1", "2l0")
    keys = [key for (key,) in rows(project, "SELECT sighting_id FROM sightings ORDER BY path")]
    project.decide("new", keys[0], name="Asha")
    project.reprocess()
    assert not any("0l" in members for members in proposals(project))
    project.decide("reject", "Asha", *keys[1:])
    assert list(proposals(project)) == ["0l1 0l2", "1l0 1l1", "2l0"]


def test_encounters_past_the_limit_wait_their_turn(project, monkeypatch):
    monkeypatch.setattr(pool, "MOST_ENCOUNTERS", 4)
    run(project, "0l0", "0l1", "1l0", "1l1")
    before = proposals(project)
    run(project, "2l0", "2l1")
    assert proposals(project) == before
    assert refresh_proposals(workshop_for(project.path)).waiting == 2
    project.decide("new", before["0l0 0l1"])
    assert list(proposals(project)) == ["1l0 1l1", "2l0 2l1"]


def test_trails_are_grouped_by_their_measurements(project, tmp_path):
    random = np.random.default_rng(1)
    feet = 50 + random.normal(0, 4, (6, 20))
    prints = [
        {"trail": f"{foot}-{trail}"}
        | {f"V{n}": value for n, value in enumerate(feet[foot] + random.normal(0, 0.7, 20))}
        for foot in range(6)
        for trail in range(2)
        for _ in range(5)
    ]
    project.run(listing(tmp_path / "prints.csv", prints))
    refresh_proposals(workshop_for(project.path))
    groups = rows(project, "SELECT list(trail[:3]) FROM sightings JOIN media USING (media_id) GROUP BY proposal")
    assert sorted(sorted(set(trails)) for (trails,) in groups) == [[f"{foot}-0", f"{foot}-1"] for foot in range(6)]


def test_picking_from_the_look_alikes_leaves_other_species_out(tmp_path):
    model()
    project = Project.init(tmp_path / "project")
    for species in ("zebra", "deer"):
        for number in range(6):
            picture = photograph(number // 3, number, species=species)
            write_jpeg(tmp_path / "photos" / f"{species}{number}.jpg", picture)
    project.run(tmp_path / "photos", cropped=True)
    species = {key: Path(path).stem[:-1] for key, path in rows(project, "SELECT sighting_id, path FROM sightings")}
    groups = look_alikes(workshop_for(project.path))
    assert all(len({species[key] for key in group}) == 1 for group in groups)
    project.decide("pick", *next(group for group in groups if species[group[0]] == "zebra")[:5])
    project.reprocess()
    assert list(proposals(project)) == ["zebra0 zebra1 zebra2", "zebra3 zebra4 zebra5"]


def test_tigers_that_pass_the_gate_for_zebras_get_no_proposal(tmp_path):
    model()
    tigers = [needs.data(f"coats/tiger/{name}.jpg") for name in ("44f097c477b4", "54d14e57ec2a", "85db6748e8ab")]
    zebras = [path for path, name in photos("zebra").items() if name in ("zebra z15", "zebra z29")][:8]
    project = run_photos(tmp_path, [*zebras, *tigers])
    picks = rows(project, "SELECT sighting_id FROM sightings WHERE path IN (SELECT unnest(?))", zebras[:3])
    project.decide("pick", *(key for (key,) in picks))
    project.reprocess()
    assert rows(project, "SELECT count(DISTINCT proposal), count(proposal) FROM sightings") == [(2, 8)]
