from tests.surveys import listing, rows
from wildprint import Project
from wildprint.connectors.rgbd import write_capture
from wildprint.pipeline.simulate.prints import simulate_foot, simulate_print


def test_each_listing_s_undated_trail_is_its_own_and_may_grow(tmp_path, marked_csv):
    def trail(animal, prints):
        made = {step: simulate_print(simulate_foot(animal), step).capture for step in range(prints)}
        paths = [write_capture(tmp_path / "captures", f"{animal}-{step}", made[step]) for step in made]
        return listing(tmp_path / "survey.csv", [{"path": path, "trail": "1"} for path in paths])

    project = Project.init(tmp_path / "project", profile="fast")
    project.train_prints(marked_csv)
    project.run(trail(0, 2))
    project.decide("new", *rows(project, "SELECT encounter_id FROM encounters")[0], name="Asha")
    project.run(trail(1, 2))
    project.run(trail(1, 3))
    assert rows(project, "SELECT sightings, individual FROM encounters ORDER BY 1") == [(2, "Asha"), (3, None)]
