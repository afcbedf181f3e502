import os

from tests.surveys import listing, rows
from wildprint import Project
from wildprint.connectors.rgbd import write_capture
from wildprint.pipeline.simulate.prints import simulate_foot, simulate_print


def test_each_survey_s_undated_trail_is_its_own_and_may_grow(tmp_path, marked_csv):
    def capture(animal, step):
        made = write_capture(tmp_path / "new", "print", simulate_print(simulate_foot(animal), step).capture)
        for file in (tmp_path / "new").iterdir():  # every survey uses the same names
            file.replace(tmp_path / "card" / file.name.replace("print", str(step)))
        path = tmp_path / "card" / made.name.replace("print", str(step))
        os.utime(path, (100 * animal + step,) * 2)
        return {"path": path, "trail": "1"}

    (tmp_path / "card").mkdir()
    project = Project.init(tmp_path / "project", profile="fast")
    project.train_prints(marked_csv)
    project.run(listing(tmp_path / "survey.csv", [capture(0, 0), capture(0, 1)]))
    project.decide("new", *rows(project, "SELECT encounter_id FROM encounters")[0], name="Asha")
    project.run(listing(tmp_path / "survey.csv", second := [capture(1, 0), capture(1, 1)]))
    project.run(listing(tmp_path / "survey.csv", [capture(1, 2), second[1]]))
    project.run(listing(tmp_path / "mended.csv", [second[0] | {"side": "LH"}]))
    assert rows(project, "SELECT sightings, individual FROM encounters ORDER BY 1") == [(2, "Asha"), (3, None)]
