"""What the teams upload, and the score that each upload must get."""

import random
from typing import Protocol

from history import SLUG, competition, labelled


class Task(Protocol):
    def folder(self) -> dict[str, bytes]:
        """The competition."""

    def upload(self, seed: int) -> tuple[dict[str, bytes], float | None]:
        """Files, and the F1 of their first subtask; `None` if scoring them must fail."""


class Labelling:
    """Three subtasks in DeftEval's formats."""

    def folder(self) -> dict[str, bytes]:
        files = competition()
        return {**files, "competition.toml": files["competition.toml"] + b"quota = { total = 100000 }\n"}

    def upload(self, seed: int) -> tuple[dict[str, bytes], float | None]:
        files = labelled(seed)
        guessed, gold = (
            {line for line in side["task_1.deft"].splitlines() if line.endswith(b'"1"')}
            for side in (files, labelled(0))
        )
        # A long file goes through the server's spool.
        padding = {"model.bin": random.Random(seed).randbytes(100_000)} if seed % 3 == 0 else {}
        return files | padding, 2 * len(guessed & gold) / (len(guessed) + len(gold))


class Crashing:
    """A scoring program that gives an upload the score that it asks for, or aborts."""

    def folder(self) -> dict[str, bytes]:
        definition = f"""
            slug = "{SLUG}"
            title = "A scorer that crashes"
            [[subtasks]]
            id = "wishes"
            [subtasks.scorer]
            kind = "program"
            program = "scoring"
            command = "sh $program/score.sh $input $output"
            measures = ["f1"]
            [[phases]]
            id = "open"
            opens = 2020-01-01
            feedback = "full"
            counts = "best"
            quota = {{ total = 100000 }}
        """
        # The scores are written first, and a crash must void them.
        program = """
            cp "$1/res/wish.txt" "$2/scores.txt"
            if [ -e "$1/res/abort.txt" ]; then kill -ABRT $$; fi
        """
        return {"competition.toml": definition.encode(), "scoring/score.sh": program.encode()}

    def upload(self, seed: int) -> tuple[dict[str, bytes], float | None]:
        files = {"wish.txt": f"f1: {1 / seed}".encode()}
        # Few enough for the limit on uploads that could not be scored.
        if seed % 3 == 0 and seed < 300:
            return files | {"abort.txt": b"now"}, None
        return files, 1 / seed
