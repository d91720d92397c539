"""Convert a format to JSON Lines with common Python libraries: `ablate data export PATH --to gold`.

Usage: python read.py PATH. Unlike ablate, it does not validate the input or parse coreference brackets.
Install: pip install conllu
"""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path


def read_documents(path: Path) -> Iterator[object]:
    """Yield the documents or sentences at `path`."""
    if path.is_dir():
        yield from ({"id": file.stem, "text": file.read_text(encoding="utf-8")} for file in sorted(path.glob("*.txt")))
        return
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            yield from map(json.loads, file)
        elif path.suffix == ".csv":
            csv.field_size_limit(2**30)
            yield from csv.DictReader(file)
        elif path.suffix == ".conllu":
            import conllu  # noqa: PLC0415 - keep the import out of the other formats' times

            yield from ([word["form"] for word in sentence] for sentence in conllu.parse_incr(file))
        else:
            for sentence in file.read().split("\n\n"):
                yield [line.split()[3] for line in sentence.splitlines() if not line.startswith("#")]


if __name__ == "__main__":
    sys.stdout.writelines(json.dumps(document) + "\n" for document in read_documents(Path(sys.argv[1])))
