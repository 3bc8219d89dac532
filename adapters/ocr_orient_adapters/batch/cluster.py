"""The same jobs on Ray, whose nodes must see the files under the same paths."""

import logging
import os
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

from ocr_orient.errors import OrientError
from ocr_orient_adapters.batch.jobs import Job, run_job
from ocr_orient_adapters.extras import require
from ocr_orient_adapters.reports import FileReport
from ocr_orient_adapters.workers import CrashError

_IN_FLIGHT_A_CORE = 4


def run_on_ray(
    jobs: Sequence[Job], address: str
) -> Generator[tuple[Job, FileReport | CrashError], None, None]:
    """Yield each job with its report, as they finish. `"local"` starts Ray on this machine."""
    if not jobs:
        return
    with _connected(address) as ray:
        task = ray.remote(max_retries=1)(run_job)
        waiting = deque(jobs)
        running: dict[Any, Job] = {}
        while waiting or running:
            # More than the cores, so that a cluster that can grow sees the demand.
            limit = _IN_FLIGHT_A_CORE * max(8, ray.cluster_resources().get("CPU", 0))
            while waiting and len(running) < limit:
                job = waiting.popleft()
                running[task.remote(_absolute(job))] = job
            [done], _ = ray.wait(list(running))
            try:
                result = ray.get(done)
            except ray.exceptions.RayError:
                result = CrashError()
            yield running.pop(done), result


def _absolute(job: Job) -> Job:
    models = job.options.models and Path(job.options.models).absolute()
    options = replace(job.options, models=models)
    return replace(job, source=job.source.absolute(), target=job.target.absolute(), options=options)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":
        # Despite its name, this keeps Ray on the loopback address on every system.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    ray = require("ray")
    if ray.is_initialized():
        yield ray
        return
    try:
        _start(ray, address)
        yield ray
    finally:
        ray.shutdown()


def _start(ray: Any, address: str) -> None:
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address != "local":
        try:
            ray.init(address, **quiet)
        except (OSError, ValueError, RuntimeError) as error:
            raise OrientError(f"no Ray cluster answers at {address}") from error
        return
    # Even with the dashboard and usage statistics off, Ray starts a process that asks the
    # clouds' metadata addresses where it runs. Tasks do not need it, and it has no switch.
    with mock.patch("ray._private.node.Node.start_api_server"):
        ray.init("local", include_dashboard=False, num_gpus=0, resources={"TPU": 0}, **quiet)
