"""Times a learning curve of the PASCAL challenge's size, from request to scores: 600 documents at 8 sizes."""

import argparse
import random
import statistics
from functools import partial
from pathlib import Path

from harness import Client, fresh_server, seconds, zipped

DOCUMENTS = 600
WORDS = 700
SIZES = [10, 20, 30, 50, 75, 100, 150, 200]
SLOTS = [f"slot{number}" for number in range(11)]
UPLOADS = 7
DEFINITION = f"""slug = "curve"
title = "A learning curve"
[[subtasks]]
id = "curve"
scorer = {{ preset = "inline", labels = {SLOTS}, sizes = {SIZES} }}
[[phases]]
id = "open"
opens = 2020-01-01
gold = "gold"
feedback = "full"
"""


def texts() -> list[list[str]]:
    draw = random.Random(0)
    vocabulary = ["".join(draw.choices("abcdefghilmnoprstu", k=draw.randint(2, 10))) for _ in range(5000)]
    return [draw.choices(vocabulary, k=WORDS) for _ in range(DOCUMENTS)]


def tagged(words: list[str], share: float, draw: random.Random) -> bytes:
    """Every fortieth word is a slot's filler, and this share of them is tagged."""
    marked = list(words)
    for place in range(0, WORDS, 40):
        if draw.random() < share:
            slot = SLOTS[place % len(SLOTS)]
            marked[place] = f"<{slot}>{words[place]}</{slot}>"
    return " ".join(marked).encode()


def upload_and_score(team: Client, content: bytes) -> None:
    entry = team.upload("/api/v1/competitions/curve/phases/open/submissions?wait=true", content)["entries"][0]
    assert entry["charged"] and 0 < entry["scores"]["f1@10"] < entry["scores"]["f1@200"], entry


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    arguments = parser.parse_args()
    draw, documents = random.Random(1), texts()
    gold = {f"gold/{number}.txt": tagged(words, 1, draw) for number, words in enumerate(documents)}
    curve = {
        f"{size}/{number}.txt": tagged(words, size / 250, draw)
        for size in SIZES
        for number, words in enumerate(documents)
    }
    content = zipped(curve)
    with fresh_server(arguments.binary, None) as server:
        server.host("curve", {"competition.toml": DEFINITION.encode(), **gold})
        teams = [server.team("curve", f"team {number}") for number in range(UPLOADS)]
        times = [seconds(partial(upload_and_score, team, content)) for team in teams]
    unpacked = sum(map(len, curve.values()))
    print(f"{len(curve)} files, {unpacked / 1e6:.0f} MB, zipped {len(content) / 1e6:.0f} MB")
    print(f"request to scores: median {statistics.median(times) * 1000:.0f} ms of {UPLOADS}")


if __name__ == "__main__":
    main()
