"""Time every resolver, task, format and study through the command and the library, beside their Python peers.

Usage: python benches/compare.py [--spacy PYTHON] [--torch PYTHON] [SECTION[:JOB]...]
Install: see each script in benches/peers. The options name other interpreters for parse.py and encode.py.
The corpora must be installed: see `ablate data list`. It prints the tables of docs/performance.md, and fails if ten
times an input costs more than twelve times the time, or more than the job's own ceiling in GROWTH_CEILINGS.
"""

import argparse
import functools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from jobs import SECTIONS, SIZES, Job
from measure import ResourceUsage, measure_best_run

BENCHES = Path(__file__).resolve().parent
BUILD_COMMAND = "cargo build --release --bin ablate --bench library --message-format json"
MAX_GROWTH_FACTOR = 12
# docs/performance.md explains these jobs. Each ceiling is about a fifth above the growth measured there.
GROWTH_CEILINGS = {"categorise, none": 16, "study japanese": 45}


class BenchmarkRunner:
    """Builds the programs, and times them on inputs in `directory`."""

    def __init__(self, directory: Path, interpreters: dict[str, str]) -> None:
        """Build the programs. `interpreters` maps a peer script to its Python, if that is not the default."""
        messages = map(json.loads, subprocess.check_output(BUILD_COMMAND.split(), cwd=BENCHES).splitlines())  # noqa: S603
        executables = {entry["target"]["name"]: entry["executable"] for entry in messages if entry.get("executable")}
        self.ablate, self.library = executables["ablate"], executables["library"]
        self.directory, self.interpreters = directory, interpreters
        self.datasets = self.fetch_dataset("stopwords").parent
        self.peer = functools.cache(self.time_peer)

    def fetch_dataset(self, name: str) -> Path:
        """Fetch the dataset or encoder `name`, and return its directory."""
        command = [self.ablate, "data", "fetch", name]
        process = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)  # noqa: S603
        return Path(process.stderr.strip().rpartition(" is in ")[2])

    def time_program(
        self, program: list[str], arguments: str, family: str, size: str, threads: int = 1
    ) -> ResourceUsage:
        """Time `program` on the input of this `family` and `size`, which is generated on first use."""
        if not (self.directory / family).exists():
            subprocess.check_call([sys.executable, BENCHES / "inputs.py", self.ablate, self.directory, family])  # noqa: S603
        command_arguments = [word.replace("{}", str(self.directory / family / size)) for word in arguments.split()]
        return measure_best_run(program + command_arguments, self.datasets, threads)

    def time_peer(self, peer: str, family: str, size: str) -> ResourceUsage:
        """Time a script of benches/peers. Stop lists, WordNet and encoders are passed as extra arguments."""
        script, arguments = peer.split(maxsplit=1)
        program = [self.interpreters.get(script, sys.executable), str(BENCHES / "peers" / script)]
        if script == "encode.py":
            program += [str(self.fetch_dataset("distilroberta-base")), str(self.directory / "encoder.onnx")]
            subprocess.check_call(program, stderr=subprocess.DEVNULL)  # noqa: S603
        elif script in {"summarise.py", "categorise.py", "entail.py", "retrieve.py"}:
            names = ["stopwords", "wordnet"] if script == "entail.py" else ["stopwords"]
            program += [str(self.fetch_dataset(name)) for name in names]
        return self.time_program(program, arguments, family, size)

    def compute_growth(self, costs: dict[str, ResourceUsage], family: str) -> float:
        """Return the ratio of CPU times, scaled to exactly ten times the input bytes."""
        extension = "with.csv" if family == "scores" else "jsonl"
        typical_bytes, tenfold_bytes = (
            (self.directory / family / f"{size}.{extension}").stat().st_size for size in ("usual", "tenfold")
        )
        return costs["tenfold"].cpu / costs["usual"].cpu * 10 * typical_bytes / tenfold_bytes

    def report_job(self, job: Job) -> bool:
        """Print the row of `job`, and return whether its growth factor is within its ceiling."""
        measurements = [
            {size: self.time_program([program], arguments, job.family, size) for size in job.sizes} if arguments else {}
            for program, arguments in ((self.ablate, job.command), (self.library, job.library))
        ]
        growths = [self.compute_growth(costs, job.family) if "tenfold" in costs else None for costs in measurements]
        reference_costs = measurements[0] or measurements[1]
        ratios = (
            [self.peer(job.peer, job.family, size).cpu / reference_costs[size].cpu for size in job.sizes]
            if job.peer
            else []
        )
        print_row(
            job.name,
            *(format_pair([costs[size].cpu if size in costs else None for costs in measurements]) for size in SIZES),
            format_pair(growths),
            format_pair([max((entry.megabytes for entry in costs.values()), default=None) for costs in measurements]),
            ", ".join(map(format_number, ratios)),
        )
        return all(growth is None or growth <= get_growth_ceiling(job.name) for growth in growths)

    def report_threads(self) -> None:
        """Print the wall-clock time on one and on two threads."""
        job = "resolve {}.jsonl --to jsonl"
        one_thread, two_threads = (
            self.time_program([self.ablate], job, "texts-news", "tenfold", threads).wall for threads in (1, 2)
        )
        sys.stdout.write(
            f"\nOn two threads, `fast` takes {two_threads:.2f} s by the clock where one takes {one_thread:.2f} s.\n"
        )


def get_growth_ceiling(job_name: str) -> int:
    """Return the largest factor by which ten times the input may multiply the time of the job `job_name`."""
    return GROWTH_CEILINGS.get(job_name, MAX_GROWTH_FACTOR)


def format_number(value: float) -> str:
    """Format `value` with three digits, or three decimals if it is below 1."""
    return f"{value:.{max(0, 3 - len(str(int(value))) + (value < 1))}f}"


def format_pair(values: list[float | None]) -> str:
    """Format `values`, the measurements of the command and the library, as one cell."""
    return " / ".join("-" if value is None else format_number(value) for value in values) if any(values) else ""


def print_row(*cells: str) -> None:
    """Print one row of a Markdown table."""
    sys.stdout.write("| " + " | ".join(cells) + " |\n")
    sys.stdout.flush()


def main() -> None:
    """Print a table for each section."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spacy", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--torch", default=sys.executable, metavar="PYTHON")
    parser.add_argument("only", nargs="*", default=list(SECTIONS), help=f"of {', '.join(SECTIONS)}; tasks:terms is one")
    arguments, failed_jobs = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as directory:
        bench = BenchmarkRunner(Path(directory), {"parse.py": arguments.spacy, "encode.py": arguments.torch})
        for section, _, start in (only.partition(":") for only in arguments.only):
            sys.stdout.write("\n")
            print_row(section, "short", "usual", "ten times", "long", "growth", "peak MB", "times the peer")
            print_row("---", *["--:"] * 7)
            failed_jobs += [
                job.name for job in SECTIONS[section] if job.name.startswith(start) and not bench.report_job(job)
            ]
            if section == "resolvers" and not start:
                bench.report_threads()
    if failed_jobs:
        failures = "; ".join(f"{name} (ceiling {get_growth_ceiling(name)})" for name in failed_jobs)
        sys.exit(f"Growth is above the ceiling for: {failures}.")


if __name__ == "__main__":
    main()
