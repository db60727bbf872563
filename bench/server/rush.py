"""The last minutes before a deadline: many teams send a full DeftEval zip, on a server with a long history.

It fails if any upload gets an error, or lacks one of its three scores.
"""

import argparse
import io
import itertools
import os
import statistics
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness import Client, folder_files, fresh_server, seconds
from history import fill
from upload import upload_and_score


def padded(path: Path, mebibytes: int) -> bytes:
    buffer = io.BytesIO(path.read_bytes())
    if mebibytes:
        with zipfile.ZipFile(buffer, "a") as archive:
            archive.writestr("model.bin", os.urandom(mebibytes << 20))
    return buffer.getvalue()


def take_turn(team: Client, content: bytes) -> float:
    try:
        return seconds(partial(upload_and_score, team, content))
    finally:
        team.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("conformance", type=Path, help="the folder with defteval/ and defteval-systems/")
    parser.add_argument("--teams", type=int, default=1000, help="in the history")
    parser.add_argument("--uploads-each", type=int, default=10, help="in the history")
    parser.add_argument("--rushing", type=int, default=500)
    parser.add_argument("--at-once", type=int, default=100)
    parser.add_argument("--padding", type=int, default=0, metavar="MIB", help="a stray file in each zip")
    parser.add_argument("--postgres", metavar="URL")
    arguments = parser.parse_args()
    zips = [
        padded(path, arguments.padding)
        for path in sorted(arguments.conformance.glob("defteval-systems/test-*.zip"))
    ]

    with fresh_server(arguments.binary, arguments.postgres) as server:
        fill(server, arguments.teams, arguments.uploads_each)
        server.host("defteval", folder_files(arguments.conformance / "defteval"))
        teams = [server.team("defteval", f"Late team {number}") for number in range(arguments.rushing)]
        for team in teams:
            team.close()
        before, start = server.mebibytes("VmRSS"), time.perf_counter()
        with ThreadPoolExecutor(arguments.at_once) as pool:
            waits = list(pool.map(take_turn, teams, itertools.cycle(zips)))
        print(
            f"{len(waits)} uploads, {arguments.at_once} at a time, all scored in "
            f"{time.perf_counter() - start:.1f} s without an error\n"
            f"request to scores: median {statistics.median(waits):.1f} s, worst {max(waits):.1f} s\n"
            f"resident memory: {before:.0f} MiB before, {server.mebibytes('VmHWM'):.0f} MiB at most"
        )


if __name__ == "__main__":
    main()
