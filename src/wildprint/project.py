"""wildprint's verbs in Python. Each imports what it needs when called, so that the command line starts quickly."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import threading

    import pyarrow as pa

    from wildprint.connectors.store.store import Store

Location = str | Path

REVIEW_PORT = 8473


class Project:
    """One folder of settings, catalog and results. Verbs return Arrow tables and raise WildprintError."""

    def __init__(self, path: Location) -> None:
        self.path = Path(path).expanduser().resolve()

    def __repr__(self) -> str:
        return f"Project({str(self.path)!r})"

    @classmethod
    def init(cls, path: Location, **settings: object) -> "Project":
        """Make a project, or change the given settings of one that exists."""
        from wildprint.connectors.settings_file import SETTINGS_FILE, read_settings, write_settings
        from wildprint.connectors.store.store import Store
        from wildprint.schemas.settings import checked_settings

        project = cls(path)
        given = {name: value for name, value in settings.items() if value is not None}
        for name in given.keys() & {"model_folder", "detector"}:
            given[name] = given[name] and str(Path(str(given[name])).expanduser().resolve())
        present = read_settings(project.path) if (project.path / SETTINGS_FILE).exists() else None
        wanted = checked_settings((present.model_dump() if present else {}) | given, "init")
        if wanted.name_pattern:
            from wildprint.connectors.pictures import check_name_pattern

            check_name_pattern(wanted.name_pattern)
        if present and wanted != present:
            write_settings(project.path, wanted)
        Store.create(project.path, wanted)
        return project

    @classmethod
    def demo(cls, path: Location) -> "Project":
        """Simulate a small survey in a folder, and identify its animals in the project that is returned."""
        from wildprint.demo import run_demo

        return run_demo(Path(path))

    def enroll(self, source: Location, *, cropped: bool = False, detections: Location | None = None) -> "pa.Table":
        """Add known animals from a listing, or a folder with a sub-folder each. Makes the project if need be."""
        from wildprint.ingestion import ingest
        from wildprint.pipeline.ingest.work import Job

        job = Job(str(self.path), cropped, enrolling=True)
        return ingest(job, [str(source)], Path(detections) if detections else None, ())

    def run(
        self,
        *sources: Location,
        cropped: bool = False,
        detections: Location | None = None,
        beam_options: Sequence[str] = (),
    ) -> "pa.Table":
        """Identify the animals in the sources' new files. Returns one row of counts."""
        from wildprint.ingestion import ingest
        from wildprint.pipeline.ingest.work import Job

        job = Job(str(self.path), cropped)
        return ingest(job, [str(source) for source in sources], Path(detections) if detections else None, beam_options)

    def watch(
        self,
        *sources: Location,
        cropped: bool = False,
        allow: Sequence[Location] = (),
        patience_s: float = 15,
        metrics: tuple[str, int] | None = None,
        beam_options: Sequence[str] = (),
        stop: "threading.Event | None" = None,
    ) -> "pa.Table":
        """Identify the animals in files as they arrive, until `stop` is set. Returns one row of counts.

        NATS messages may name files under `allow`. `metrics` is the host and port for /metrics and /health.
        """
        from wildprint.operations.service import watch
        from wildprint.pipeline.ingest.work import Job

        job = Job(str(self.path), cropped)
        return watch(job, [*map(str, sources)], [*map(str, allow)], patience_s, metrics, beam_options, stop)

    def sql(self, query: str | None = None, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> "pa.Table":
        """The result of a query; with none, the views and their columns."""
        from wildprint.queries import VIEWS, relation

        with relation(self._store(), query or VIEWS, parameters) as result:
            return result.to_arrow_table()

    def status(self) -> "pa.Table":
        """What the project holds and what needs attention, as rows of topic, value and warning."""
        from wildprint.status import status

        return status(self._store())

    def deployments(self, table: Location | None = None) -> "pa.Table":
        """The cameras' stations, dates, zones and clock offsets. A table or Camtrap DP package replaces them all."""
        from dataclasses import asdict

        store = self._store()
        if table is not None:
            from wildprint.connectors.deployments import read_deployments
            from wildprint.pipeline.ingest.homes import move_to_better_homes

            rows = map(asdict, read_deployments(Path(table)))
            with store.transaction() as transaction:
                transaction.replace("deployments", rows)
            move_to_better_homes(store)
        return store.query("FROM deployments ORDER BY deployment_id")

    def train_prints(self, outlines: Location) -> "pa.Table":
        """Learn the footprint outline model from marked prints. Makes the project if need be."""
        from wildprint.pipeline.prints import train_print_model

        model = train_print_model(Path(outlines))
        store = self.init(self.path)._store()
        with store.transaction() as transaction:
            transaction.replace("print_model", [{"version": model.version, "model": model.to_bytes()}])
        return store.query("SELECT version, ?::BIGINT AS prints FROM stored.print_model", [model.prints])

    def decide(self, action: str, *arguments: object, name: str | None = None, by: str | None = None) -> "pa.Table":
        """Log one decision, with the arguments that `wildprint decide` takes. Returns its row of `decisions`."""
        from wildprint.pipeline.catalog.deciding import decide_and_follow_up
        from wildprint.pipeline.workshop import workshop_for

        workshop = workshop_for(self.path)
        decision_id = decide_and_follow_up(workshop, action, arguments, name, by)
        return workshop.store.query("FROM decisions WHERE decision_id = ?", [decision_id])

    def review(
        self, *, host: str = "127.0.0.1", port: int = REVIEW_PORT, token: str | None = None, browser: bool = True
    ) -> None:
        """Print the review pages' address, and serve them until interrupted."""
        from wildprint.review.serving import serve

        serve(self.path, host, port, token, browser=browser)

    def export(self, format: str, out: Location, **options: Any) -> "pa.Table":
        """Write another tool's files, with the options of `wildprint export`. Returns what was written and left out."""
        from wildprint.connectors.exports.exporting import export
        from wildprint.connectors.exports.options import Options

        return export(self._store(), format, Path(out), Options(**options))

    def reprocess(self) -> "pa.Table":
        """Bring stored results up to the present catalog, models and settings. Returns one row of counts."""
        import pyarrow as pa

        from wildprint.pipeline.catalog.reprocessing import reprocess
        from wildprint.pipeline.ingest.work import Job
        from wildprint.pipeline.population.proposals import refresh_proposals
        from wildprint.pipeline.workshop import workshop_for
        from wildprint.progress import progress_bar

        with progress_bar("Loading") as show:
            counts = reprocess(Job(str(self.path)), show)._asdict()
            proposed = refresh_proposals(workshop_for(self.path), show)
        return pa.Table.from_pylist([counts | {"proposals": proposed.proposals}])

    def verify(self, *, restore: bool = False) -> "pa.Table":
        """The stored files that differ from the commit log. `restore` first goes back to the last whole commit."""
        import pyarrow as pa

        from wildprint.connectors.store import verify

        store = self._store()
        if restore:
            verify.restore(store)
        return pa.Table.from_pylist(
            list(verify.faults(store)), pa.schema({"file": pa.string(), "problem": pa.string()})
        )

    @staticmethod
    def evaluate(source: Location, **options: Any) -> dict[str, "pa.Table"]:
        """Accuracy on labelled photos or prints, with the options of `wildprint.evaluation.evaluate`."""
        from wildprint.evaluation import evaluate

        return evaluate(source, **options)

    @staticmethod
    def capture(folder: Location, **options: Any) -> "pa.Table":
        """Record footprints from a Kinect, with the options of `wildprint capture`. Returns the captures' paths."""
        import pyarrow as pa

        from wildprint.capturing import record

        return pa.table({"path": pa.array(map(str, record(Path(folder), **options)), pa.string())})

    def _store(self) -> "Store":
        from wildprint.connectors.store.store import Store

        return Store(self.path)
