"""The last minutes before a deadline: many teams send a full DeftEval zip, on a server with a long history.

It fails if any upload gets an error, or lacks one of its three scores.
"""

import io
import itertools
import os
import statistics
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness import Client, folder_files, seconds
from history import parser, restored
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
    options = parser(__doc__)
    options.add_argument("conformance", type=Path, help="the folder with defteval/ and defteval-systems/")
    options.add_argument("--rushing", type=int, default=500)
    options.add_argument("--at-once", type=int, default=100)
    options.add_argument("--padding", type=int, default=0, metavar="MIB", help="a stray file in each zip")
    arguments = options.parse_args()
    zips = [
        padded(path, arguments.padding)
        for path in sorted(arguments.conformance.glob("defteval-systems/test-*.zip"))
    ]

    with restored(arguments) as installation, installation.serving() as server:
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
