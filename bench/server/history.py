"""A generated three-subtask competition, filled through the API with many teams and uploads."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

from harness import Client, Server, zipped

SLUG = "large"
PHASE = f"/api/v1/competitions/{SLUG}/phases/open"
SENTENCES = 200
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


def fill(server: Server, teams: int, uploads_each: int) -> tuple[Client, Client]:
    """Returns the organizer and one participant, once everything is scored."""
    organizer = server.host(SLUG, competition())

    def play(number: int) -> Client:
        team = server.team(SLUG, f"Team {number}")
        for turn in range(1, uploads_each + 1):
            wait = "true" if turn == uploads_each else "false"
            team.upload(f"{PHASE}/submissions?wait={wait}", zipped(labelled(number * uploads_each + turn)))
        team.close()
        return team

    start = time.perf_counter()
    with ThreadPoolExecutor(4) as pool:
        participant, *_ = pool.map(play, range(teams))
    print(f"{teams} teams sent {teams * uploads_each} uploads in {time.perf_counter() - start:.0f} s")
    return organizer, participant
