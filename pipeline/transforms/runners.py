"""Checks Beam's options, and runs pipelines. No runner is downloaded, and none opens a port to the network."""

import argparse
import difflib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, NoReturn

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from wildprint.connectors.credentials import without_credentials
from wildprint.schemas.errors import WildprintError

# Beam's own DirectRunner would download a runner from the internet.
_LOCAL = "FnApiRunner"
_DASK_CLASS = "apache_beam.runners.dask.dask_runner.DaskRunner"  # Beam does not know it by its short name
# Without one of these, a runner would start servers of its own.
_ADDRESS_OPTIONS = {
    "DirectRunner": (),
    _LOCAL: (),
    "DaskRunner": ("--dask_client_address", "--dask_scheduler_file"),
    "FlinkRunner": ("--flink_master",),
    "PortableRunner": ("--job_endpoint",),
    "DataflowRunner": ("--project",),
}


class WorkerDied(WildprintError, OSError):
    """One part of the work ended each worker that took it up."""


class ClusterUnreachable(WildprintError, OSError):
    """A later run may find it working."""


class Runner:
    def __init__(self, beam_options: Sequence[str] = ()) -> None:
        self._flags = list(beam_options)
        self.name = _runner_name(self._flags)
        self._options = _parse(self._flags, self.name)
        # One process that takes the tasks in order, and commits them in order.
        self.is_serial = self.name == _LOCAL and self._options.direct_num_workers == 1

    def call_up_workers(self, prepare: Callable[[], object]) -> int:
        """How many there are. Those that stand ready start on `prepare`, while their work is being planned."""
        if self.name != "DaskRunner":
            return int(self._options.num_workers or self._options.direct_num_workers or 1)
        from distributed import Client, fire_and_forget

        options = self._options
        with self._dask_errors():
            timeout = {"timeout": options.timeout} if options.timeout else {}
            try:
                client = Client(options.address, scheduler_file=options.scheduler_file, **timeout)
            except ValueError as error:
                _refuse(f"--dask_client_address: {error}")
            with client:
                if not (workers := client.nthreads()):
                    raise ClusterUnreachable("the Dask scheduler has no workers")
                for worker in workers:
                    fire_and_forget(client.submit(prepare, workers=[worker], allow_other_workers=True, pure=False))
                return len(workers)

    @contextmanager
    def pipeline(self) -> Iterator[Any]:
        """Runs to its end as the block is left."""
        flags = [*self._flags, f"--runner={_DASK_CLASS if self.name == 'DaskRunner' else self.name}"]
        if self.name == "DaskRunner" and not (self._options.npartitions or self._options.partition_size):
            flags.append("--dask_partition_size=1")
        if self.name == "FlinkRunner":
            flags.append("--flink_submit_uber_jar")  # instead of starting a job server
        pipeline = beam.Pipeline(options=PipelineOptions(flags))
        yield pipeline
        with self._dask_errors(), _own_errors():
            result = pipeline.run()
            try:
                result.wait_until_finish()
            finally:
                if self.name == "DaskRunner":
                    result.client.close()

    @contextmanager
    def _dask_errors(self) -> Iterator[None]:
        if self.name != "DaskRunner":
            yield
            return
        from concurrent.futures import CancelledError

        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        try:
            yield
        except KilledWorker:
            raise WorkerDied("Dask's workers keep dying on one part of the work; see their logs") from None
        except (CancelledError, FutureCancelledError):
            raise ClusterUnreachable("the Dask scheduler went away") from None


@contextmanager
def _own_errors() -> Iterator[None]:
    """Beam raises a copy of a step's error, often of another type. Callers need to tell a full disk from a bug."""
    try:
        yield
    except Exception as error:
        original = error.__cause__ or error.__context__
        if " [while running " in str(error) and isinstance(original, OSError | WildprintError | KeyboardInterrupt):
            raise original from None
        raise


def _refuse(message: str) -> NoReturn:
    raise WildprintError(f"Beam's options: {without_credentials(message)}")


def _nearest(word: str, known: Sequence[str]) -> str:
    return "".join(f"; did you mean {near}?" for near in difflib.get_close_matches(word, known, 1))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
    parser.error = _refuse  # type: ignore[method-assign]
    return parser


def _runner_name(flags: list[str]) -> str:
    parser = _parser()
    parser.add_argument("--runner", default=_LOCAL)
    asked = parser.parse_known_args(flags)[0].runner
    for name in _ADDRESS_OPTIONS:
        if name.lower() in (short := asked.rpartition(".")[2].lower(), f"{short}runner"):
            return _LOCAL if name == "DirectRunner" else name
    _refuse(f"{asked} is not one of the runners {', '.join(_ADDRESS_OPTIONS)}")


def _parse(flags: list[str], runner: str) -> argparse.Namespace:
    if runner == "DaskRunner":
        if find_spec("distributed") is None:
            raise WildprintError("DaskRunner needs Dask: pip install 'wildprint[dask]'")
        import apache_beam.runners.dask.dask_runner  # noqa: F401  (declares its options)
    elif any(flag.startswith("--dask_") for flag in flags):
        _refuse("Dask's options need --runner=DaskRunner")
    parsers: list[argparse.ArgumentParser] = []
    PipelineOptions([]).get_all_options(add_extra_args_fn=parsers.append)
    parser = parsers[0]
    parser.error = _refuse  # type: ignore[method-assign]
    options, unknown = parser.parse_known_args(flags)
    if unknown:
        name = unknown[0].partition("=")[0]
        _refuse(f"{name} is unknown{_nearest(name, list(parser._option_string_actions))}")
    needed = _ADDRESS_OPTIONS[runner]
    if needed and not {flag.partition("=")[0] for flag in flags} & set(needed):
        _refuse(f"{runner} needs {' or '.join(needed)}")
    if options.direct_running_mode != "in_memory":
        _refuse(f"{options.direct_running_mode} listens on every interface, and the default uses every core already")
    if options.streaming:
        _refuse("--streaming is for pipelines of your own; `wildprint watch` runs continuously without it")
    return options
