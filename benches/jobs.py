"""The benchmark jobs. In each command, `{}` is replaced by the input path without its extension."""

from dataclasses import dataclass

SIZES = ("short", "usual", "tenfold", "long")
TASKS = ["summarise", "terms", "categorise", "entail", "retrieve"]
RULE_RESOLVERS = [
    "recent",
    "random",
    "mars98",
    "mars02",
    "mars06",
    "mars-tuned",
    "hobbs",
    "rap",
    "kennedy-boguraev",
    "cogniac",
]
LEARNED_RESOLVERS = ["pair", "tournament", "ranker", "cluster-ranker", "fast", "fast+events"]
# The corpora of `inputs.TASKS`, which the command can also read as they were published.
PUBLISHED_CORPORA = ["duc-ctr:test", "inspec:test", "reuters", "rte3", "fairytaleqa:test"]
SPACY = "parse.py {}.jsonl"


@dataclass(frozen=True)
class Job:
    """One row: the arguments of the command, of benches/library.rs and of a peer, where each can do the job."""

    name: str
    family: str
    command: str | None
    library: str | None
    peer: str | None = None
    sizes: tuple[str, ...] = SIZES


def make_resolve_job(name: str, family: str, resolver: str, peer: str | None, language: str = "en") -> Job:
    """Return a job that resolves raw text with `resolver` and writes JSON Lines."""
    command = f"resolve {{}}.jsonl --resolver {resolver} --lang {language} --to jsonl"
    return Job(name, family, command, f"resolve {resolver} {language} jsonl {{}}.jsonl", peer)


def make_task_job(name: str, family: str, resolver: str, peer: str | None) -> Job:
    """Return a job that runs the task `name` with `resolver`."""
    command = f"--task {name} --resolver {resolver} --dataset {{}}.jsonl"
    return Job(f"{name}, {resolver}", family, command, f"task {name} {resolver} {{}}.jsonl", peer)


def make_corpus_job(name: str, dataset: str) -> Job:
    """Return a job that runs the task `name` on the corpus `dataset`. The peer only reads one exported file."""
    command, library = f"--task {name} --resolver none --dataset {dataset}", f"task {name} none {dataset}"
    return Job(f"{name}, none, on {dataset}", f"task-{name}", command, library, f"{name}.py {{}}.jsonl", ("usual",))


def make_read_job(extension: str) -> Job:
    """Return a job that converts a file with this `extension` to JSON Lines."""
    path = f"{{}}.{extension}"
    return Job(f"read {extension}", "formats-news", f"data export {path} --to gold", f"read {path}", f"read.py {path}")


def make_write_job(output_format: str) -> Job:
    """Return a job that writes `output_format` with a fast resolver. The library has no `text` or `html` writer."""
    library = None if output_format in {"text", "html"} else f"resolve recent en {output_format} {{}}.jsonl"
    return Job(
        f"write {output_format}",
        "texts-news",
        f"resolve {{}}.jsonl --resolver recent --to {output_format}",
        library,
        SPACY,
    )


def make_study_job(name: str, family: str, extension: str, sizes: tuple[str, ...] = SIZES, resolver: str = "") -> Job:
    """Return a job that runs the study `name` on a custom dataset."""
    command = f"study {name} --dataset {{}}.{extension}" + (resolver and f" --resolver {resolver}")
    return Job(f"study {name}", family, command, f"study {name} {resolver} {{}}.{extension}", sizes=sizes)


# Studies that train or cross-validate reject a single document.
CORPUS_SIZES = ("usual", "tenfold")
SECTIONS = {
    "resolvers": [
        Job("analysis alone", "texts-news", None, "analyse {}.jsonl", SPACY),
        *(make_resolve_job(name, "texts-news", name, SPACY) for name in RULE_RESOLVERS + LEARNED_RESOLVERS),
        make_resolve_job("japanese", "texts-ja", "japanese", None, "ja"),
        make_resolve_job("russian", "texts-ru", "russian", None, "ru"),
    ],
    "neural": [
        make_resolve_job(name, "texts-few", name, "encode.py {}.jsonl") for name in ("neural-quick", "neural", "e2e")
    ],
    "tasks": [
        *(make_task_job(name, f"task-{name}", "none", f"{name}.py {{}}.jsonl") for name in TASKS),
        *(make_corpus_job(name, dataset) for name, dataset in zip(TASKS, PUBLISHED_CORPORA, strict=True)),
        *(make_task_job(name, "labelled-some", "fast", None) for name in TASKS),
        Job(
            "curve of retrieve",
            "labelled-some",
            "curve --task retrieve --resolver mars06 --dataset {}.jsonl",
            "curve retrieve {}.jsonl",
        ),
        Job(
            "compare",
            "scores",
            "compare {}.without.csv {}.with.csv",
            "compare {}.without.csv {}.with.csv",
            "jackknife.py {}.without.csv {}.with.csv",
        ),
    ],
    "formats": [
        *(make_read_job(extension) for extension in ("folder", "jsonl", "csv", "conllu", "conll")),
        *(make_write_job(output_format) for output_format in ("text", "jsonl", "conllu", "conll", "html", "rewritten")),
    ],
    "studies": [
        Job("score", "formats-news", "score --key {}.conll --response {}.response", "score {}.conll {}.response"),
        make_study_job("workbench", "formats-some", "conllu"),
        make_study_job("indicators", "formats-some", "conllu", CORPUS_SIZES),
        make_study_job("it", "formats-some", "conllu"),
        make_study_job("models", "formats-some", "conllu", resolver="fast"),
        make_study_job("events", "formats-some", "conllu", CORPUS_SIZES),
        make_study_job("japanese", "resolved-ja", "jsonl", CORPUS_SIZES),
        make_study_job("russian", "resolved-ru", "jsonl", CORPUS_SIZES),
        *(Job(job, "scores", job, job, sizes=("usual",)) for job in ("study gaze", "study calibration")),
    ],
}
