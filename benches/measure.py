"""Measure the time and memory of a process, on Linux or macOS."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ["RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"
)
# A command is repeated until it reaches either of these limits.
MIN_TOTAL_CPU_SECONDS = 1.5
MAX_RUN_COUNT = 10

Command = Sequence[str | Path]


@dataclass(frozen=True)
class ResourceUsage:
    """The CPU seconds, wall-clock seconds and peak memory of one process."""

    cpu: float
    wall: float
    megabytes: float


def measure_run(command: Command, datasets: Path, threads: int) -> ResourceUsage:
    """Run `command`, which must succeed, with a cache that contains only `datasets`."""
    with tempfile.TemporaryFile("w+") as errors, tempfile.TemporaryDirectory() as cache:
        (Path(cache) / "datasets").symlink_to(datasets)
        environment = (
            os.environ | SINGLE_THREAD_ENVIRONMENT | {"RAYON_NUM_THREADS": str(threads), "ABLATE_CACHE": cache}
        )
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors, env=environment)  # noqa: S603
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read()}")
    return ResourceUsage(
        usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    )


def measure_best_run(command: Command, datasets: Path, threads: int = 1) -> ResourceUsage:
    """Run `command` repeatedly, and return the usage of the run with the least CPU time."""
    costs = [measure_run(command, datasets, threads)]
    while len(costs) < MAX_RUN_COUNT and sum(cost.cpu for cost in costs) < MIN_TOTAL_CPU_SECONDS:
        costs.append(measure_run(command, datasets, threads))
    return min(costs, key=lambda cost: cost.cpu)
