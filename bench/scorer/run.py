#!/usr/bin/env python3
"""Times the scorer and its peers on the same generated files, each on one thread, and prints a table.

It fails if a peer's score differs from ours. docs/scorer-performance.md explains the columns.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
NATIVE = HERE / "target" / "release" / "tallyard-scorer-bench"
NATIVE_COMMANDS = {"generate", "tallyard", "rougers", "rusev"}
ONE_THREAD = dict.fromkeys(["RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")

# A Python peer is skipped at a scale where its time at the first scale predicts more than this.
MOST_SECONDS = 20

# rusev computes in single precision.
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Task:
    name: str
    data: str
    extension: str
    settings: str
    peers: Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Timing:
    value: float
    whole: float
    inner: float
    kilobytes: int


def rouge(name: str, variants: list[str], stem: str) -> Task:
    settings = f"preset = 'rouge'\ntokenizer = 'ascii'\nstem = {stem}\nmeasures = {variants}"
    arguments = [",".join(variants), stem]
    peers = {"rougers": ["rougers", *arguments], "rouge-score": ["rouge_score", *arguments]}
    return Task(name, "summaries", "jsonl", settings, peers)


def preset(name: str, data: str, extension: str, peers: Mapping[str, Sequence[str]]) -> Task:
    return Task(name, data, extension, f"preset = '{name}'", peers)


TASKS = [
    rouge("rouge-1-2-L", ["rougeL", "rouge1", "rouge2"], "false"),
    rouge("rouge-all", ["rougeLsum", "rougeL", "rouge1", "rouge2"], "false"),
    rouge("rouge-all-stemmed", ["rougeLsum", "rougeL", "rouge1", "rouge2"], "true"),
    preset(
        "bleu", "translations", "jsonl", {"bleuscore": ["bleuscore_bleu"], "sacrebleu": ["sacrebleu", "bleu"]}
    ),
    preset("chrf", "translations", "jsonl", {"sacrebleu": ["sacrebleu", "chrf"]}),
    preset("ranking", "queries", "txt", {"pytrec_eval": ["trec"]}),
    preset("conll", "tags", "conll", {"rusev": ["rusev"], "seqeval": ["seqeval"]}),
    preset("spans", "spans", "jsonl", {"nervaluate": ["nervaluate"]}),
    preset("classification", "labels", "csv", {"scikit-learn": ["classification"]}),
    preset("multilabel", "label-sets", "csv", {"scikit-learn": ["multilabel"]}),
    preset("regression", "numbers", "csv", {"SciPy": ["regression"]}),
    preset("wsd-keys", "senses", "key", {}),
]


def call(files: Sequence[str], command: Sequence[str]) -> str:
    program = [str(NATIVE)] if command[0] in NATIVE_COMMANDS else [sys.executable, str(HERE / "peers.py")]
    return subprocess.check_output([*program, *files, *command], env=os.environ | ONE_THREAD, text=True)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def figures(timing: Timing) -> list[str]:
    times = [f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f}" for seconds in (timing.whole, timing.inner)]
    return [*times, f"{timing.kilobytes / 1024:,.1f}"]


def run(task: Task, scales: Sequence[int], folder: Path) -> None:
    files = [str(folder / f"{name}.{task.extension}") for name in ("gold", "prediction")]
    seconds_per_scale: dict[str, float] = {}
    for scale in scales:
        call(files, ["generate", task.data, str(scale)])
        ours = Timing(**json.loads(call(files, ["tallyard", task.settings])))
        print_row(task.name, f"{scale}x", "**Tallyard**", *figures(ours), "")
        for peer, command in task.peers.items():
            if command[0] not in NATIVE_COMMANDS and seconds_per_scale.get(peer, 0) * scale > MOST_SECONDS:
                print_row("", "", peer, "skipped", "", "", "")
                continue
            theirs = Timing(**json.loads(call(files, command)))
            if not abs(theirs.value - ours.value) <= TOLERANCE:
                sys.exit(f"{task.name}: {peer} gives {theirs.value}, and Tallyard {ours.value}")
            seconds_per_scale.setdefault(peer, theirs.whole / scale)
            print_row("", "", peer, *figures(theirs), f"{theirs.whole / ours.whole:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[task.name for task in TASKS], help="the tasks to run")
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 100], help="multiples of the usual size")
    arguments = parser.parse_args()
    build = ["cargo", "build", "--quiet", "--release", "--manifest-path=Cargo.toml", "--target-dir=target"]
    subprocess.run(build, cwd=HERE, check=True)
    print_row("Task", "Size", "Tool", "Whole, ms", "Inner, ms", "Memory, MB", "Our speed-up")
    print_row("---", "---", "---", "--:", "--:", "--:", "--:")
    with tempfile.TemporaryDirectory() as folder:
        for task in TASKS:
            if arguments.only is None or task.name in arguments.only:
                run(task, arguments.scales, Path(folder))


if __name__ == "__main__":
    main()
