import shutil

from tests.surveys import rows
from wildprint import Project
from wildprint.pipeline.simulate.trails import simulate_trails

OUTLINES = "SELECT path, part, point, u, v FROM outlines ORDER BY ALL"


def test_depth_and_colour_pair_in_either_order_however_late(project, watching, tmp_path):
    project.train_prints(simulate_trails(tmp_path / "made", ["Asha"]).outlines)
    at_once = Project(shutil.copytree(project.path, tmp_path / "at-once"))
    inbox = tmp_path / "inbox"
    inbox.mkdir()

    def upload(*names):
        for name in names:
            shutil.copy(tmp_path / "made" / "captures" / name, inbox)

    def traced():
        return len({path for path, *_ in rows(project, OUTLINES)})

    with watching(inbox, patience_s=3600) as wait:
        upload("0-3.depth.png", "0-4.color.jpg", "camera.json", "0-4.depth.png")
        wait(traced)
        assert traced() == 1
        upload("0-3.color.jpg")
        wait(lambda: traced() == 2)
    with watching(inbox, patience_s=0) as wait:
        upload("0-5.depth.png")
        wait(lambda: traced() == 3)
        without_color = rows(project, OUTLINES)
        upload("0-5.color.jpg")
        wait(lambda: rows(project, OUTLINES) != without_color)
    at_once.run(inbox)
    assert rows(project, OUTLINES) == rows(at_once, OUTLINES)
    assert rows(project, "FROM rejects") == []
