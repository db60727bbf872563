"""A round opens: many teams download the same data at once."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Client, fresh_server, seconds

DEFINITION = b"""slug = "data"
title = "Data"
public = "public"
[[subtasks]]
id = "labels"
scorer = { preset = "classification" }
[[phases]]
id = "open"
opens = 2020-01-01
gold = "gold"
feedback = "full"
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--mebibytes", type=int, default=40, help="of text, which zips to about half")
    parser.add_argument("--teams", type=int, default=100)
    arguments = parser.parse_args()
    files = {
        "competition.toml": DEFINITION,
        "gold/labels.csv": b"id,label\n1,yes\n2,no\n",
        "public/train.txt": os.urandom(arguments.mebibytes << 19).hex("\n", 40).encode(),
    }
    with fresh_server(arguments.binary, None) as server, ThreadPoolExecutor(arguments.teams) as pool:
        server.host("data", files)
        before = server.mebibytes("VmHWM")

        def download(_: int) -> int:
            return len(Client(server.address).send("GET", "/api/v1/competitions/data/data"))

        sizes: set[int] = set()
        took = seconds(lambda: sizes.update(pool.map(download, range(arguments.teams))))
        (size,) = sizes
        print(
            f"{arguments.teams} downloads of {size / 2**20:.0f} MiB in {took:.1f} s; "
            f"peak resident memory {before:.0f} MiB before, {server.mebibytes('VmHWM'):.0f} MiB after"
        )


if __name__ == "__main__":
    main()
