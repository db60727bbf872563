"""Times each command as a whole process: against a long history, and on generated tables."""

import random
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import Server, seconds, zipped
from history import ORGANIZER, SLUG, labelled, parser, restored

SIZES = (1_000, 100_000, 1_000_000)
Command = list[str | Path]


def write_labels(path: Path, rows: int, seed: int) -> Path:
    pick = random.Random(seed).randrange
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("id,label\n" + "".join(f"item{row},class{pick(20)}\n" for row in range(rows)))
    return path


def on_tables(folder: Path, rows: int) -> Iterator[Command]:
    slug, preset = f"rows-{rows}", ["--preset", "classification"]
    task = folder / slug
    gold, one, other = (
        write_labels(place / "labels.csv", rows, seed)
        for seed, place in enumerate([task / "gold", folder / "one", folder / "other"])
    )
    (task / "competition.toml").write_text(
        f'slug = "{slug}"\ntitle = "Rows"\n'
        '[[subtasks]]\nid = "labels"\nscorer = { preset = "classification" }\n'
        '[[phases]]\nid = "open"\nopens = 2020-01-01\ngold = "gold"\nfeedback = "full"\n'
    )
    yield ["score", *preset, gold, one]
    yield ["compare", *preset, gold, one, other]
    yield ["agree", *preset, one, other]
    yield [
        "baseline",
        "memorise",
        *preset,
        "--train",
        one,
        "--input",
        other,
        "--output",
        folder / f"{slug}-out",
    ]
    yield ["check", task]
    yield ["push", task]
    yield ["pull", slug, folder / f"{slug}-pulled"]
    yield ["submit", slug, "open", one, "--baseline", "One"]


def on_history(folder: Path) -> Iterator[Command]:
    (folder / "run.zip").write_bytes(zipped(labelled(-1)))
    yield ["init", folder / "starter"]
    yield ["check", folder / "starter"]
    yield ["leaderboard", SLUG, "open", "--limit", "1000"]
    yield ["submit", SLUG, "open", folder / "run.zip", "--baseline", "One"]
    yield ["admin", "add-user", "Someone new"]


def report(server: Server, inputs: str, commands: Iterator[Command]) -> None:
    installation = server.installation
    token = installation.run("admin", "token", ORGANIZER)
    environment = {**installation.environment, "TALLYARD_SERVER": server.address, "TALLYARD_TOKEN": token}
    run = partial(subprocess.run, env=environment, stdout=subprocess.DEVNULL, check=True)
    for command in commands:
        print(
            f"{seconds(partial(run, [installation.binary, *command])) * 1000:8.0f} ms  {command[0]}, {inputs}"
        )


def main() -> None:
    with (
        restored(parser(__doc__).parse_args()) as installation,
        installation.serving() as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        report(server, "with the history", on_history(Path(folder)))
        for rows in SIZES:
            report(server, f"{rows:,} rows", on_tables(Path(folder), rows))


if __name__ == "__main__":
    main()
