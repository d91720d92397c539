"""Write the benchmark's inputs: each family of files at four sizes.

Usage: python inputs.py ABLATE DIRECTORY FAMILY
It runs as a separate process, because the peak memory of a child includes that of its parent.
"""

import csv
import json
import random
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Record = dict[str, Any]
RecordsBySize = dict[str, list[Record]]

ABLATE, DIRECTORY, FAMILY = sys.argv[1:]
# The corpus, the document count of the typical input, the document count of the long text, and the short text.
TEXTS = {
    "news": ("bbc", 100, 400, "Anna sold the farm. She had owned it for years."),
    "some": ("bbc", 20, 100, "Anna sold the farm. She had owned it for years."),
    "few": ("bbc", 5, 50, "Anna sold the farm. She had owned it for years."),
    "ja": ("ja-wac", 300, 2000, "太郎は新しい自動車を買った。その車は黄色い。"),
    "ru": ("ru-rucoco:test", 50, 400, "Анна купила телефон. Она им довольна."),
}
TASKS = {
    "summarise": "duc-ctr:test",
    "terms": "inspec:test",
    "categorise": "reuters",
    "entail": "rte3",
    "retrieve": "fairytaleqa:test",
}
R10 = {"earn", "acq", "money-fx", "grain", "crude", "trade", "interest", "wheat", "ship", "corn"}
LONG_WORD = re.compile(r"\b[a-z]{8,}")


def run_ablate(*arguments: str | Path) -> str:
    """Run `ablate` with `arguments`, and return its stdout."""
    return subprocess.check_output([ABLATE, *arguments], encoding="utf-8", stderr=subprocess.DEVNULL)  # noqa: S603


def parse_jsonl(lines: str) -> list[Record]:
    """Return the records of JSON Lines."""
    return [json.loads(line) for line in lines.split("\n") if line]


def write_jsonl(path: Path, records: Iterable[Record]) -> None:
    """Write `records` to `path` as JSON Lines."""
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), encoding="utf-8")


def build_texts(family: str) -> RecordsBySize:
    """Return raw texts, spread evenly over their corpus."""
    corpus, typical, joined, short = TEXTS[family]
    records = parse_jsonl(run_ablate("data", "export", corpus))

    def sample_records(count: int) -> list[Record]:
        return [records[index * len(records) // count] for index in range(count)]

    long = "\n\n".join(record["text"] for record in sample_records(joined))
    single_documents = {"short": [{"id": "short", "text": short}], "long": [{"id": "long", "text": long}]}
    return single_documents | {"usual": sample_records(typical), "tenfold": sample_records(10 * typical)}


def rotate_long_words(value: Any, copy: int) -> Any:  # noqa: ANN401
    """Return `value` with its long words rotated by `copy` characters, so that each copy adds vocabulary."""
    if isinstance(value, str):
        return LONG_WORD.sub(lambda word: word[0][copy:] + word[0][:copy], value)
    if isinstance(value, list):
        return [rotate_long_words(item, copy) for item in value]
    if isinstance(value, dict):
        return {key: item if key == "labels" else rotate_long_words(item, copy) for key, item in value.items()}
    return value


def build_task_data(task: str) -> RecordsBySize:
    """Return a task's published corpus, ten copies of it, its first documents, and those with a long one."""
    typical = parse_jsonl(run_ablate("data", "export", TASKS[task], "--to", "gold"))
    if task == "categorise":
        typical = [record | {"labels": sorted(R10.intersection(record.get("labels", [])))} for record in typical]
    tenfold = [
        rotate_long_words(record, copy) | {"id": f"{record['id']}-{copy}"} for copy in range(10) for record in typical
    ]
    short = typical[:10] + typical[-10:] if task in {"categorise", "entail"} else typical[:1]
    lines = [line.strip() for line in build_texts("news")["long"][0]["text"].splitlines() if line.strip()]
    parts = {key: lines for key in ("sentences", "passages") if key in typical[0]}
    long = [*short, typical[0] | parts | {"id": "long", "text": "\n".join(lines)}]
    return {"short": short, "usual": typical, "tenfold": tenfold, "long": long}


def write_labelled(path: Path, records: list[Record]) -> None:
    """Write texts with synthetic gold for every task. A supervised task needs at least four documents."""
    fillers = [{"id": name, "text": f"{name} left early. She was ill."} for name in ("Maria", "Olga", "Jane")]
    write_jsonl(path, records + fillers[len(records) - 1 :])
    labelled = parse_jsonl(run_ablate("resolve", path, "--to", "jsonl"))
    for number, record in enumerate(labelled):
        words = record["text"].split()
        hypothesis = labelled[number - number % 2]["text"].split()[10:25] or words[:5]
        record |= {"summary": " ".join(words[:30]), "terms": words[:4], "labels": [f"class{number % 2}"]}
        record["pairs"] = [{"hypothesis": " ".join(hypothesis), "label": number % 2 == 0}]
    write_jsonl(path, labelled)


def write_formats(stem: Path, records: list[Record]) -> None:
    """Write texts in every format that is read, with predicted chains as gold where the format holds any."""
    source = stem.with_suffix(".jsonl")
    write_jsonl(source, records)
    for extension in ("conllu", "conll"):
        chains = run_ablate("resolve", source, "--resolver", "fast+events", "--to", extension)
        stem.with_suffix(f".{extension}").write_text(chains, encoding="utf-8")
    stem.with_suffix(".response").write_text(
        run_ablate("resolve", source, "--resolver", "mars06", "--to", "conll"), "utf-8"
    )
    run_ablate("data", "export", source, "--out", stem.with_suffix(".folder"))
    with stem.with_suffix(".csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *((record["id"], record["text"]) for record in records)])


def write_scores(directory: Path) -> None:
    """Write pairs of files for `compare`. The long one has all its items in ten groups."""
    next_random = random.Random(0).random  # noqa: S311
    for size, items, groups in (("short", 10, 10), ("usual", 5000, 500), ("tenfold", 50000, 5000), ("long", 50000, 10)):
        for arm in ("without", "with"):
            rows = "".join(f"{item},{next_random():.4f},{item % groups}\n" for item in range(items))
            (directory / f"{size}.{arm}.csv").write_text("item,score,group\n" + rows)


def main() -> None:
    """Write the inputs of the family `FAMILY`."""
    directory, (kind, _, name) = Path(DIRECTORY) / FAMILY, FAMILY.partition("-")
    directory.mkdir()
    if kind == "scores":
        write_scores(directory)
        return
    for size, records in (build_task_data(name) if kind == "task" else build_texts(name)).items():
        path = directory / f"{size}.jsonl"
        if kind == "labelled":
            write_labelled(path, records)
        elif kind == "formats":
            write_formats(directory / size, records)
        else:
            write_jsonl(path, records)
        if kind == "resolved":
            path.write_text(run_ablate("resolve", path, "--lang", name, "--to", "jsonl"), encoding="utf-8")


if __name__ == "__main__":
    main()
