"""Entailment with NLTK and scikit-learn: `ablate --task entail` without TINE, so without a parser.

Usage: python entail.py STOPWORDS WORDNET DATA.jsonl
Install: pip install scikit-learn nltk
"""

import functools
import re
import sys
import warnings
from collections import Counter

import nltk
from nltk.corpus.reader import WordNetCorpusReader
from nltk.stem import PorterStemmer
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from nltk.translate.meteor_score import single_meteor_score
from shared import read_records, read_stop_words
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

WORD = re.compile(r"\w+")
WEIGHTS = [(1 / order,) * order for order in (1, 2, 3, 4)]


class EnglishWordNet(WordNetCorpusReader):  # type: ignore[misc]
    """WordNet from a directory, without the map to other languages that needs NLTK's own copy."""

    def map_wn(self, _version: str = "wordnet") -> None:
        """Skip the multilingual mapping."""


def compute_overlap(hypothesis: list[str], premise: list[str]) -> list[float]:
    """Return precision, recall and F."""
    hits = (Counter(hypothesis) & Counter(premise)).total()
    return [
        hits / max(denominator, 1)
        for denominator in (len(hypothesis), len(premise), (len(hypothesis) + len(premise)) / 2)
    ]


def main(stop_list_directory: str, wordnet_directory: str, path: str) -> None:
    """Train on the dev split and print the accuracy on the test split."""
    nltk.data.path.append(wordnet_directory)
    stop_words = read_stop_words(stop_list_directory)
    stem = functools.cache(PorterStemmer().stem)
    with warnings.catch_warnings(action="ignore"):
        wordnet = EnglishWordNet(f"{wordnet_directory}/wordnet", None)
    documents = read_records(path)

    def compute_features(*texts: str) -> list[float]:
        premise, hypothesis = (WORD.findall(text.lower()) for text in texts)
        content = [[stem(word) for word in words if word not in stop_words] for words in (hypothesis, premise)]
        return [
            *compute_overlap(hypothesis, premise),
            *compute_overlap(*content),
            *sentence_bleu([premise], hypothesis, WEIGHTS, SmoothingFunction().method1),
            single_meteor_score(premise, hypothesis, wordnet=wordnet),
            single_meteor_score(hypothesis, premise, wordnet=wordnet),
        ]

    def load_split(split: str) -> tuple[list[list[float]], list[str]]:
        pairs = [pair for pair in documents if pair["split"] == split]
        return [compute_features(pair["text"], pair["hypothesis"]) for pair in pairs], [pair["label"] for pair in pairs]

    classifier = make_pipeline(StandardScaler(), SVC()).fit(*load_split("dev"))
    sys.stdout.write(f"accuracy {classifier.score(*load_split('test')):.4f}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
