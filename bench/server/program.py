"""What the server adds to a scoring program's time: from request to scores, less the program alone."""

import argparse
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import Server, fresh_server, seconds, zipped

DEFINITION = """
slug = "{slug}"
title = "Programs"

[[subtasks]]
id = "labels"
scorer = {{ kind = "program", program = "scoring", command = "{command}", measures = ["accuracy"] }}

[[phases]]
id = "test"
opens = 2020-01-01
gold = "gold"
feedback = "full"
"""

SHELL = b"""
paste "$1/ref/labels.txt" "$1/res/labels.txt" |
    awk '{ right += $1 == $2 } END { print "accuracy:" right / NR }' > "$2/scores.txt"
"""

PYTHON = b"""
import sys
from sklearn.metrics import accuracy_score

gold, predicted = (open(f"{sys.argv[1]}/{side}/labels.txt").read().split() for side in ("ref", "res"))
open(f"{sys.argv[2]}/scores.txt", "w").write(f"accuracy: {accuracy_score(gold, predicted)}")
"""


def labels(seed: int, count: int) -> bytes:
    return "".join(f"{label}\n" for label in random.Random(seed).choices("abcde", k=count)).encode()


def measure(server: Server, slug: str, interpreter: str, script: bytes, items: int, runs: int) -> None:
    definition = DEFINITION.format(slug=slug, command=f"{interpreter} $program/score $input $output")
    gold = labels(0, items)
    server.host(
        slug, {"competition.toml": definition.encode(), "scoring/score": script, "gold/labels.txt": gold}
    )
    team = server.team(slug, f"{slug} team")

    def upload(content: bytes) -> None:
        answer = team.upload(f"/api/v1/competitions/{slug}/phases/test/submissions?wait=true", content)
        assert answer["entries"][0]["status"] == "scored", answer

    served, bare = [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for side in ("ref", "res"):
            (folder / side).mkdir()
        (folder / "ref/labels.txt").write_bytes(gold)
        (folder / "score").write_bytes(script)
        command = [interpreter, str(folder / "score"), name, name]
        # The two alternate, so that a change in the machine's load falls on both.
        for run in range(runs + 1):
            prediction = labels(run + 1, items)
            (folder / "res/labels.txt").write_bytes(prediction)
            content = zipped({"labels.txt": prediction})
            bare.append(seconds(lambda: subprocess.run(command, check=True)))
            served.append(seconds(lambda: upload(content)))  # noqa: B023
    added = sorted(one - other for one, other in zip(served[1:], bare[1:], strict=True))
    figures = [statistics.median(times) for times in (bare[1:], served[1:], added)] + [
        added[len(added) * 9 // 10]
    ]
    print(f"| {slug} | {items:,} | " + " | ".join(f"{1000 * figure:.0f} ms" for figure in figures) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--runtime", type=Path, help="an environment with scikit-learn")
    parser.add_argument("--postgres", metavar="URL")
    arguments = parser.parse_args()
    if arguments.runtime:
        os.environ["TALLYARD_RUNTIME"] = str(arguments.runtime.absolute())
        os.environ["PATH"] = f"{arguments.runtime.absolute()}/bin:{os.environ['PATH']}"
    print("| Program | Items | Alone | Request to scores | Added, median | Added, 90th percentile |")
    with fresh_server(arguments.binary, arguments.postgres) as server:
        measure(server, "awk", "sh", SHELL, 10_000, 100)
        measure(server, "awk-large", "sh", SHELL, 100_000, 50)
        if arguments.runtime:
            measure(server, "scikit-learn", "python", PYTHON, 10_000, 15)


if __name__ == "__main__":
    main()
