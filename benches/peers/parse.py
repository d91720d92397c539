"""Tags, trees and names with spaCy's small model, a lower bound on the time of any Python resolver.

Usage: python parse.py TEXTS.jsonl
Install: pip install spacy && python -m spacy download en_core_web_sm
"""

import sys

import spacy
from shared import read_records


def main(path: str) -> None:
    """Parse the texts, and print the number of tokens."""
    nlp = spacy.load("en_core_web_sm")
    nlp.max_length = 2_000_000
    documents = nlp.pipe((record["text"] for record in read_records(path)), batch_size=4)  # Fastest on one core.
    sys.stdout.write(f"{sum(map(len, documents))}\n")


if __name__ == "__main__":
    main(sys.argv[1])
