#!/usr/bin/env python3
"""Stanza as a resolver: --resolver 'cmd:python examples/stanza_resolver.py'."""

import json
import os
import sys
from typing import TextIO


def reserve_stdout() -> TextIO:
    """Return a private copy of standard output, and redirect file descriptor 1 to standard error.

    A subprocess inherits the descriptor, so replacing `sys.stdout` would not keep its output
    out of the responses.
    """
    output = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return output


def main() -> None:
    """Respond to each document with Stanza's own sentences, which ablate aligns to the text."""
    output = reserve_stdout()
    import stanza  # noqa: PLC0415 (the import itself may print)

    pipeline = stanza.Pipeline("en", processors="tokenize,coref")
    for line in sys.stdin:
        document = json.loads(line)
        response = {"id": document["id"], "sentences": pipeline(document["text"]).to_dict()}
        output.write(json.dumps(response, default=lambda chain: chain.to_json()) + "\n")
        output.flush()


if __name__ == "__main__":
    main()
