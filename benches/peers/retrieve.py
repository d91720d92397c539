"""BM25 with bm25s: the equivalent of `ablate --task retrieve`.

Usage: python retrieve.py STOPWORDS DATA.jsonl
Install: pip install bm25s nltk scikit-learn
"""

import functools
import re
import sys

import bm25s
import numpy as np
from nltk.stem import PorterStemmer
from shared import read_records, read_stop_words
from sklearn.metrics import ndcg_score

WORD = re.compile(r"[a-z0-9]+")


def load_dataset(path: str) -> tuple[list[tuple[str, str]], list[tuple[str, list[int]]]]:
    """Return the passages, each with its story's title, and the questions, each with its relevant passages."""
    passages: list[tuple[str, str]] = []
    questions = []
    for story in read_records(path):
        questions += [
            (query["text"], [len(passages) + index for index in query["relevant"]]) for query in story["queries"]
        ]
        passages += [(story["title"], text) for text in story["passages"]]
    return passages, questions


def main(stop_list_directory: str, path: str) -> None:
    """Search the passages as they are and with their titles, and print the scores."""
    stop_words = read_stop_words(stop_list_directory)
    stem = functools.cache(PorterStemmer().stem)

    def extract_terms(text: str) -> list[str]:
        return [stem(word) for word in WORD.findall(text.lower()) if word not in stop_words]

    passages, questions = load_dataset(path)
    relevant = np.zeros((len(questions), len(passages)), dtype=bool)
    for row, (_, passage_indices) in zip(relevant, questions, strict=True):
        row[passage_indices] = True
    queries = [extract_terms(question) for question, _ in questions]
    indexed = {"plain": [text for _, text in passages], "title": [" ".join(pair) for pair in passages]}
    for name, texts in indexed.items():
        index = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
        index.index([extract_terms(text) for text in texts], show_progress=False)
        scores = np.array([index.get_scores(query) if query else np.zeros(len(texts)) for query in queries])
        ranked = np.take_along_axis(relevant, np.argsort(-scores, axis=1, kind="stable"), axis=1)
        results = {
            "mrr": np.mean(1 / (ranked.argmax(axis=1) + 1)),
            "recall@5": np.mean(ranked[:, :5].sum(axis=1) / ranked.sum(axis=1)),
            "ndcg@10": ndcg_score(ranked, np.tile(-np.arange(len(texts)), (len(ranked), 1)), k=10, ignore_ties=True),
        }
        sys.stdout.writelines(f"{name} {metric} {score:.4f}\n" for metric, score in results.items())


if __name__ == "__main__":
    main(*sys.argv[1:])
