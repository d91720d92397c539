"""The forward pass alone of distilroberta-base, which is F-coref's encoder, in fp32 on ONNX Runtime.

Usage: python encode.py ENCODER_DIR MODEL.onnx [TEXTS.jsonl]. Without texts it exports the model, which is not timed.
Install: pip install onnx onnxruntime torch transformers
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime
from shared import read_records
from tokenizers import Tokenizer

WINDOW_TOKENS = 512


def export_model(directory: str, onnx_path: str) -> None:
    """Write the encoder in `directory` to `onnx_path`."""
    import torch  # noqa: PLC0415 - keep the import out of the timed runs
    from transformers import AutoModel  # noqa: PLC0415

    class LastLayer(torch.nn.Module):  # type: ignore[misc]
        """An encoder with one input and one output, as the exporter needs."""

        def __init__(self) -> None:
            super().__init__()
            self.encoder = AutoModel.from_pretrained(directory, attn_implementation="eager")

        def forward(self, ids: torch.Tensor) -> torch.Tensor:
            return self.encoder(input_ids=ids).last_hidden_state

    window = torch.full((1, WINDOW_TOKENS), 5)
    torch.onnx.export(
        LastLayer().eval(), (window,), onnx_path, input_names=["ids"], dynamic_axes={"ids": [1]}, dynamo=False
    )


def encode_texts(directory: str, onnx_path: str, path: str) -> None:
    """Encode the texts in windows that do not overlap."""
    tokenizer, options = Tokenizer.from_file(f"{directory}/tokenizer.json"), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(onnx_path, options)
    for record in read_records(path):
        ids = tokenizer.encode(record["text"]).ids
        for start in range(0, len(ids), WINDOW_TOKENS):
            session.run(None, {"ids": np.array([ids[start : start + WINDOW_TOKENS]])})


if __name__ == "__main__":
    if sys.argv[3:]:
        encode_texts(*sys.argv[1:])
    elif not Path(sys.argv[2]).exists():
        export_model(*sys.argv[1:])
