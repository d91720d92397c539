#!/usr/bin/env python3
"""Dense retrieval as a task: ablate --task 'cmd:python examples/dense_retrieval.py'.

Ranks all passages for each query by cosine and prints its reciprocal rank.
Needs: pip install huggingface_hub numpy onnxruntime 'tokenizers<1'
"""

import csv
import json
import sys

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_INPUT_TOKENS = 256


class Encoder:
    """The sentence encoder all-MiniLM-L6-v2."""

    def __init__(self) -> None:
        """Load the model, downloading it on first use."""
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_INPUT_TOKENS)
        self.session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))

    def embed(self, text: str) -> NDArray[np.float32]:
        """Return the mean token vector of `text`, normalised to unit length.

        Texts are not batched, so that an unchanged text has the same vector in every arm.
        """
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self.session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(vector / np.linalg.norm(vector), dtype=np.float32)


def main() -> None:
    """Read one arm's dataset and print a row for each query."""
    documents = [json.loads(line) for line in sys.stdin]
    encoder = Encoder()
    index = np.stack([encoder.embed(text) for document in documents for text in document.get("passages", [])])

    writer = csv.writer(sys.stdout)
    writer.writerow(["item", "group", "score"])
    passage_offset = 0
    for document in documents:
        for number, query in enumerate(document.get("queries", [])):
            order = np.argsort(-(index @ encoder.embed(query["text"])), kind="stable")
            ranks = np.flatnonzero(np.isin(order - passage_offset, query["relevant"])) + 1
            # The queries of one document are not independent, so it is their group.
            writer.writerow([f"{document['id']}/{number}", document["id"], 1 / ranks[0] if len(ranks) else 0])
        passage_offset += len(document.get("passages", []))


if __name__ == "__main__":
    main()
