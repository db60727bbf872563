"""Times a full DeftEval test zip from request to three scores, beside the start of a Python scorer.

The official scorer spends nearly all its time importing scikit-learn, so that import stands in for it.
"""

import argparse
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

from harness import Client, folder_files, fresh_server, seconds

ROUNDS = 10
UPLOAD = "/api/v1/competitions/defteval/phases/post-evaluation/submissions?wait=true"


def upload_and_score(team: Client, content: bytes) -> None:
    entries = team.upload(UPLOAD, content)["entries"]
    assert len(entries) == 3 and all(entry["scores"] for entry in entries), entries


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("conformance", type=Path, help="the folder with defteval/ and defteval-systems/")
    parser.add_argument("--postgres", metavar="URL")
    arguments = parser.parse_args()
    zips = [path.read_bytes() for path in sorted(arguments.conformance.glob("defteval-systems/test-*.zip"))]
    python_scorer = partial(subprocess.run, [sys.executable, "-c", "import sklearn.metrics"], check=True)
    python_scorer()

    ours: list[float] = []
    theirs: list[float] = []
    with fresh_server(arguments.binary, arguments.postgres) as server:
        server.host("defteval", folder_files(arguments.conformance / "defteval"))
        for turn in range(ROUNDS):
            # A team for each upload, or an unchanged subtask would ride along unscored.
            for number, content in enumerate(zips):
                team = server.team("defteval", f"team {turn}.{number}")
                ours.append(seconds(partial(upload_and_score, team, content)))
            theirs.append(seconds(python_scorer))

    median, worst, stand_in = statistics.median(ours), max(ours), statistics.median(theirs)
    print(f"request to three scores: median {median * 1000:.1f} ms of {len(ours)}, worst {worst * 1000:.1f}")
    print(f"import sklearn.metrics:  median {stand_in * 1000:.0f} ms of {len(theirs)}")
    print(f"ratio: 1/{stand_in / median:.0f}")


if __name__ == "__main__":
    main()
