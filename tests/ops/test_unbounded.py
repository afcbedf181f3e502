import json
import re
import shutil

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing import test_stream

from benchmarks.operations.fieldwork import results
from tests.needs import ROOT
from tests.surveys import rows
from wildprint.pipeline.transforms import IdentifyStream, Job


def note(receipt, path):
    with path.open("a") as file:
        print(json.dumps([receipt.message.decode(), receipt.reason, receipt.retry]), file=file)


def test_late_repeated_and_bad_messages_leave_the_rows_of_a_run(project, cards, tmp_path):
    names = [str(frame.relative_to(cards.folder)).encode() for frame in cards.frames]
    copies = [str(path).encode() for path in (cards.folder / "copy").iterdir()]
    bad = [b"camera1/missing.jpg", b"../outside.jpg"]
    stream = test_stream.TestStream().advance_watermark_to(1000).add_elements(names[:42]).advance_processing_time(5)
    stream.add_elements(names[46:], event_timestamp=2000).advance_watermark_to(3000).advance_processing_time(5)
    stream.add_elements(names[40:46] + copies + bad, event_timestamp=1).advance_processing_time(5)
    stream.advance_watermark_to_infinity()

    with beam.Pipeline("BundleBasedDirectRunner", PipelineOptions(["--streaming"])) as pipeline:
        receipts = pipeline | stream | IdentifyStream(Job(str(project.path)), [str(cards.folder)])
        receipts | beam.Map(note, tmp_path / "receipts")

    assert results(project.path)[:4] == cards.results[:4]
    assert rows(project, "SELECT count(*) - 6 FROM stored.files") == [(52,)]
    receipts = [json.loads(line) for line in (tmp_path / "receipts").read_text().splitlines()]
    assert sorted(message.encode() for message, _, _ in receipts) == sorted(names + names[40:42] + copies + bad)
    failed = {message: retry for message, reason, retry in receipts if reason}
    assert failed == {"camera1/missing.jpg": True, "../outside.jpg": False}


def test_the_manuals_example_runs(project, cards, tmp_path, monkeypatch, capsys):
    card = tmp_path / "wildprint-demo" / "cards" / "WP0001" / "100MEDIA"
    card.mkdir(parents=True)
    shutil.copy(cards.frames[0], card / "IMG_0001.JPG")
    (tmp_path / "wildprint-demo" / "project").symlink_to(project.path)
    monkeypatch.chdir(tmp_path)
    exec(re.search("```python\n(.*?)```", (ROOT / "docs/guides/cluster.md").read_text(), re.DOTALL)[1], {})
    assert "reason=None, retry=False" in capsys.readouterr().out
    assert rows(project, "SELECT count(*) - 6 FROM media") == [(1,)]
