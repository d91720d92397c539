"""Input readers that the peer scripts share."""

import json
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def read_records(path: str) -> list[Record]:
    """Return the documents of a JSON Lines file, as `ablate data export NAME --to gold` writes it."""
    with Path(path).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_stop_words(directory: str) -> set[str]:
    """Return NLTK's English stop words, from the `directory` of the dataset `stopwords`."""
    return set((Path(directory) / "stopwords/english").read_text(encoding="utf-8").split())
