"""Fills a three-subtask competition with many teams and uploads through the API, and keeps it as a backup.

The other benchmarks restore that backup, on either database.
"""

import argparse
import contextlib
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Installation, Server, fresh_server, zipped

SLUG = "large"
PHASE = f"/api/v1/competitions/{SLUG}/phases/open"
ORGANIZER, PARTICIPANT = f"{SLUG} organizer", "Team 0"
SENTENCES = 50
SUBTASKS = ("sentences", "tags", "relations")


def labelled(seed: int) -> dict[str, bytes]:
    """The same text in DeftEval's three formats, with labels drawn from the seed."""
    pick = random.Random(seed).choice
    rows = [
        (
            f'"Word{n} is thing{n} ."\t"{pick("01")}"\n',
            f"Word{n}\tt\t0\t1\t{pick(['B-Term', 'O'])}\n"
            f"thing{n}\tt\t2\t3\t{pick(['B-Definition', 'O'])}\n\n",
            f"Word{n}\tt\t0\t1\tB-Term\tT{n}a\t0\t0\n"
            f"thing{n}\tt\t2\t3\tB-Definition\tT{n}b\tT{n}a\t{pick(['Direct-Defines', 'Supplements'])}\n\n",
        )
        for n in range(SENTENCES)
    ]
    return {f"task_{task + 1}.deft": "".join(row[task] for row in rows).encode() for task in range(3)}


def competition() -> dict[str, bytes]:
    definition = f'slug = "{SLUG}"\ntitle = "A large competition"\n'
    for number, subtask in enumerate(SUBTASKS, 1):
        definition += f'[[subtasks]]\nid = "{subtask}"\nscorer = {{ preset = "defteval-{number}" }}\n'
    definition += '[[phases]]\nid = "open"\nopens = 2020-01-01\ngold = "gold"\n'
    definition += 'feedback = "full"\ncounts = "best"\n'
    gold = {f"gold/{name}": content for name, content in labelled(0).items()}
    return {"competition.toml": definition.encode(), **gold}


def fill(server: Server, teams: int, uploads_each: int) -> None:
    server.host(SLUG, competition())
    # Teams share files, since making each anew would take longer than scoring it.
    zips = [zipped(labelled(seed)) for seed in range(1, 10_008)]

    def play(number: int) -> None:
        team = server.team(SLUG, f"Team {number}")
        for turn, content in enumerate(random.Random(number).sample(zips, uploads_each), 1):
            team.upload(f"{PHASE}/submissions?wait={str(turn == uploads_each).lower()}", content)
        team.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(play, range(teams)))


def parser(description: str | None) -> argparse.ArgumentParser:
    """With the arguments that `restored` reads."""
    made = argparse.ArgumentParser(description=description)
    made.add_argument("binary", type=Path)
    made.add_argument("history", type=Path, help="the backup that history.py writes")
    made.add_argument("--postgres", metavar="URL")
    return made


@contextlib.contextmanager
def restored(arguments: argparse.Namespace) -> Iterator[Installation]:
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(arguments.binary, Path(folder), arguments.postgres)
        start = time.perf_counter()
        print(
            installation.run("restore", arguments.history), f"That took {time.perf_counter() - start:.1f} s."
        )
        yield installation


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--teams", type=int, default=1000)
    options.add_argument("--uploads-each", type=int, default=10)
    arguments = options.parse_args()
    with fresh_server(arguments.binary, arguments.postgres) as server:
        start = time.perf_counter()
        fill(server, arguments.teams, arguments.uploads_each)
        filled = time.perf_counter()
        print(f"{arguments.teams * arguments.uploads_each} uploads in {filled - start:.0f} s")
        saved = server.installation.run("backup", arguments.history)
        print(saved, f"That took {time.perf_counter() - filled:.1f} s.")


if __name__ == "__main__":
    main()
