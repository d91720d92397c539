#!/usr/bin/env python3
"""fastcoref as a resolver: --resolver 'cmd:python examples/fastcoref_resolver.py'."""

import json
import sys

from fastcoref import FCoref


def main() -> None:
    """Answer each document with its clusters, in code points."""
    model = FCoref()
    for line in sys.stdin:
        document = json.loads(line)
        (result,) = model.predict(texts=[document["text"]])
        answer = {"id": document["id"], "clusters": result.get_clusters(as_strings=False)}
        sys.stdout.write(json.dumps(answer) + "\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
