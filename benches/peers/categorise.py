"""One linear SVM for each class with scikit-learn: the equivalent of `ablate --task categorise`.

Usage: python categorise.py STOPWORDS DATA.jsonl
Install: pip install scikit-learn nltk
"""

import functools
import itertools
import re
import sys

import numpy as np
from nltk.stem import PorterStemmer
from shared import read_records, read_stop_words
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import chi2
from sklearn.metrics import f1_score
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

WORD = re.compile(r"[a-z]{2,}")


def main(stop_list_directory: str, path: str) -> None:
    """Train on the training split and print the scores on the test split."""
    stop_words = read_stop_words(stop_list_directory)
    stem = functools.cache(PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem)

    def extract_terms(text: str) -> list[str]:
        stems = [stem(word) for word in WORD.findall(text.lower()) if word not in stop_words]
        return stems + [f"{first} {second}" for first, second in itertools.pairwise(stems)]

    documents = read_records(path)
    splits = [[record for record in documents if record["split"] == split] for split in ("train", "test")]
    classes = sorted({label for record in splits[0] for label in record["labels"]})
    train_texts, test_texts = ([record["text"] for record in split] for split in splits)
    train_members, test_members = (
        [[name in record["labels"] for record in split] for name in classes] for split in splits
    )
    counter = CountVectorizer(analyzer=extract_terms, min_df=3)
    counts = counter.fit_transform(train_texts)
    scores = np.max([chi2(counts.sign(), members)[0] for members in train_members], axis=0)
    selected_columns = np.argsort(-scores, kind="stable")[: len(scores) // 10]
    weighting = TfidfTransformer().fit(counts)
    train, test = (
        normalize(weighting.transform(rows)[:, selected_columns]) for rows in (counts, counter.transform(test_texts))
    )
    predicted = [LinearSVC(random_state=0).fit(train, members).predict(test) for members in train_members]
    for average in ("micro", "macro"):
        score = f1_score(np.transpose(test_members), np.transpose(predicted), average=average)
        sys.stdout.write(f"{average}-f1 {score:.4f}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
