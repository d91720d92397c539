#!/usr/bin/env python3
"""spaCy as a resolver: --resolver 'cmd:python examples/spacy_resolver.py PIPELINE'.

The pipeline must fill the span groups `coref_clusters_N`, as `en_coreference_web_trf` does.
"""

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
    """Respond to each document with spaCy's own JSON."""
    output = reserve_stdout()
    import spacy  # noqa: PLC0415 (the import itself may print)

    pipeline = spacy.load(sys.argv[1])
    for line in sys.stdin:
        document = json.loads(line)
        response = {"id": document["id"], **pipeline(document["text"]).to_json()}
        output.write(json.dumps(response) + "\n")
        output.flush()


if __name__ == "__main__":
    main()
