"""Extracts by word frequency with scikit-learn: the equivalent of `ablate --task summarise`.

Usage: python summarise.py STOPWORDS DATA.jsonl
Install: pip install scikit-learn
"""

import math
import statistics
import sys
from collections import Counter

from shared import read_records, read_stop_words
from sklearn.feature_extraction.text import CountVectorizer


def main(stop_list_directory: str, path: str) -> None:
    """Print the mean F of each weighting at each rate."""
    tokenize = CountVectorizer(stop_words=list(read_stop_words(stop_list_directory))).build_analyzer()
    references, documents = {}, {}
    for record in read_records(path):
        extracts = (
            record["extract"] if record["extract"] and isinstance(record["extract"][0], list) else [record["extract"]]
        )
        references[record["id"]] = [set(extract) for extract in extracts]
        documents[record["id"]] = [tokenize(sentence) for sentence in record["sentences"]]
    counts = {name: Counter(word for line in lines for word in line) for name, lines in documents.items()}
    document_frequencies = Counter(word for count in counts.values() for word in count)
    idf = {word: math.log(len(documents) / frequency) for word, frequency in document_frequencies.items()}
    for weighting, weights in (("tf", dict.fromkeys(idf, 1.0)), ("tfidf", idf)):
        for rate in (15, 30):
            means = []
            for name, lines in documents.items():
                scores = [-sum(counts[name][word] * weights[word] for word in line) for line in lines]
                size = max(1, (len(lines) * rate + 50) // 100)
                selected = set(sorted(range(len(lines)), key=scores.__getitem__)[:size])
                means.append(
                    statistics.mean(2 * len(selected & gold) / (size + len(gold)) for gold in references[name])
                )
            sys.stdout.write(f"{weighting} {rate}: F {100 * statistics.mean(means):.2f}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
