"""Keyphrases with NLTK: the equivalent of `ablate --task terms`.

Usage: python terms.py DATA.jsonl
Install: pip install nltk && python -m nltk.downloader punkt_tab averaged_perceptron_tagger_eng
"""

import functools
import math
import re
import statistics
import sys
from collections import Counter

from nltk import pos_tag_sents, sent_tokenize, word_tokenize
from nltk.stem import PorterStemmer
from shared import read_records

TOP_TERM_COUNT = 10
CHUNK = re.compile(r"[AN]*N")
CLASSES = {"JJ": "A", "NN": "N"}
Phrase = tuple[str, ...]

stem = functools.cache(PorterStemmer().stem)


def stem_words(words: list[str]) -> Phrase:
    """Return the Porter stems of `words`."""
    return tuple(stem(word.lower()) for word in words)


def analyse_text(text: str) -> tuple[Counter[str], list[Phrase]]:
    """Return the frequency of each stem, and the distinct longest matches of (A|N)*N."""
    sentences = [sentence for block in text.split("\n\n") for sentence in sent_tokenize(block)]
    frequencies: Counter[str] = Counter()
    candidates: list[Phrase] = []
    for tagged in pos_tag_sents([word_tokenize(sentence, preserve_line=True) for sentence in sentences]):
        words = stem_words([word for word, _ in tagged])
        frequencies.update(words)
        classes = "".join(CLASSES.get(tag[:2], "-") for _, tag in tagged)
        candidates += [words[match.start() : match.end()] for match in CHUNK.finditer(classes)]
    return frequencies, list(dict.fromkeys(candidates))


def main(path: str) -> None:
    """Rank each text's candidates by the sum of their words' tf-idf, and print the mean F of the best ten."""
    texts = read_records(path)
    documents = [analyse_text(record["text"]) for record in texts]
    document_frequencies = Counter(word for frequencies, _ in documents for word in frequencies)
    scores = []
    for record, (frequencies, candidates) in zip(texts, documents, strict=True):
        weights = {
            word: count * math.log(len(texts) / document_frequencies[word]) for word, count in frequencies.items()
        }
        totals = {phrase: sum(weights[word] for word in phrase) for phrase in candidates}
        predicted = sorted(totals, key=totals.__getitem__, reverse=True)[:TOP_TERM_COUNT]
        gold = {stem_words(term.split()) for term in record["terms"]}
        scores.append(2 * len(gold.intersection(predicted)) / (len(predicted) + len(gold)))
    sys.stdout.write(f"f1 {statistics.fmean(scores):.4f}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
