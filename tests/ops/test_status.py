from tests.surveys import listing, photo


def warnings(project, topic):
    return [line["value"] for line in project.status().to_pylist() if line["topic"] == topic and line["warning"]]


def test_silent_cameras_and_files_to_retry(project, tmp_path):
    days = {"busy": 20, "flat": 2, "collected": 3}
    for shot, (camera, day) in enumerate(days.items()):
        photo(tmp_path / "cards" / f"{camera}.jpg", 0, 5 + shot, seconds=day * 86_400, serial=camera)
    stays = [
        {"camera": camera, "station": camera, "start": "2026-03-01", "end": "2026-03-05" * (camera == "collected")}
        for camera in (*days, "stolen")
    ]
    project.deployments(listing(tmp_path / "deployments.csv", stays))
    project.run(tmp_path / "cards", listing(tmp_path / "more.csv", [{"path": "missing.jpg"}]), cropped=True)
    assert warnings(project, "silent") == [
        "camera stolen at stolen has no frame since it was deployed (20 days)",
        "camera flat at flat has no frame since 2026-03-03 (18 days)",
    ]
    assert warnings(project, "backlog") == ["1 of the rejects are tried again by each run or watch"]
