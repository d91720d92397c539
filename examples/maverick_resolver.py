#!/usr/bin/env python3
"""Maverick as a resolver: --resolver 'cmd:python examples/maverick_resolver.py'."""

import json
import os
import sys
from typing import TextIO


def reserve_stdout() -> TextIO:
    """Return a private copy of standard output, and redirect file descriptor 1 to standard error.

    A subprocess inherits the descriptor, so replacing `sys.stdout` would not keep its output
    out of the responses. On the first run, pip installs a spaCy model in this way.
    """
    output = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return output


def main() -> None:
    """Respond to each document with Maverick's own tokens, which ablate aligns to the text."""
    output = reserve_stdout()
    from maverick import Maverick  # noqa: PLC0415 (the import itself may print)

    model = Maverick(device="cpu")
    for line in sys.stdin:
        document = json.loads(line)
        result = model.predict(document["text"])
        response = {key: result[key] for key in ("tokens", "clusters_token_offsets")}
        output.write(json.dumps({"id": document["id"], **response}) + "\n")
        output.flush()


if __name__ == "__main__":
    main()
