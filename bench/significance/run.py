"""Times `tallyard compare`: beside SciPy, on a board of 56 systems, and on large test sets.

Tallyard is timed as a whole process, which also reads and scores the files and draws the intervals. SciPy is
timed for its test alone, on arrays that are already in memory. The figures are processor time.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import permutation_test

ROUNDS = 5
SAMPLES = 10_000
SYSTEMS = ["logistic", "svm", "patterns", "bayes"]
LABEL = re.compile(r'[01](?="?[ \r]*$)', re.MULTILINE)


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: dict[str, Any]


def compare(binary: Path, *arguments: str | Path) -> Run:
    with subprocess.Popen([binary, "compare", "--json", *arguments], stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def fastest(run: Callable[[], Run]) -> Run:
    return min((run() for _ in range(ROUNDS)), key=lambda result: result.seconds)


def labels(texts: dict[str, str]) -> NDArray[np.bool]:
    return np.array([label == "1" for name in sorted(texts) for label in LABEL.findall(texts[name])])


def scipy_test(gold: NDArray[np.bool], one: NDArray[np.bool], other: NDArray[np.bool]) -> Run:
    def distance(first: NDArray[np.bool], second: NDArray[np.bool], axis: int) -> Any:  # noqa: ANN401
        f1 = [2 * (side & gold).sum(axis) / (side.sum(axis) + gold.sum()) for side in (first, second)]
        return abs(f1[0] - f1[1])

    start = time.process_time()
    result = permutation_test(
        (one, other),
        distance,
        permutation_type="samples",
        vectorized=True,
        n_resamples=SAMPLES,
        alternative="greater",
        rng=1,
    )
    return Run(time.process_time() - start, 0, {"p_value": result.pvalue})


def write(folder: Path, texts: dict[str, str]) -> Path:
    folder.mkdir()
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def spoiled(gold: dict[str, str], share: float, random: np.random.Generator) -> dict[str, str]:
    def spoil(label: re.Match[str]) -> str:
        return str(int(label[0]) ^ int(random.random() < share))

    return {name: LABEL.sub(spoil, text) for name, text in gold.items()}


def defteval(binary: Path, conformance: Path, scratch: Path) -> None:
    paths = sorted(conformance.glob("defteval/gold/test/task_1*"))
    gold = {path.name: path.read_text(encoding="utf-8") for path in paths}
    systems = []
    for system in SYSTEMS:
        with zipfile.ZipFile(conformance / f"defteval-systems/test-{system}.zip") as archive:
            systems.append({name: archive.read(name).decode() for name in gold})
    random = np.random.default_rng(1)
    systems += [spoiled(gold, share, random) for share in np.linspace(0.08, 0.39, 52)]
    folders = [write(scratch / str(number), texts) for number, texts in enumerate([gold, *systems])]

    ours = fastest(lambda: compare(binary, "--preset", "defteval-1", *folders[:3]))
    theirs = fastest(lambda: scipy_test(labels(gold), labels(systems[0]), labels(systems[1])))
    assert abs(ours.output["p_value"] - theirs.output["p_value"]) < 0.02
    for name, run in [("tallyard compare", ours), ("SciPy permutation_test", theirs)]:
        print(f"{name}: {1000 * run.seconds:.1f} ms, p = {run.output['p_value']:.4f}")
    print(f"ratio: {theirs.seconds / ours.seconds:.1f}")
    board = fastest(lambda: compare(binary, "--preset", "defteval-1", *folders))
    print(f"{len(systems)} systems, {len(board.output['pairs'])} pairs: {board.seconds:.2f} s")


def large(binary: Path, scratch: Path, units: int) -> None:
    random = np.random.default_rng(1)
    gold = random.integers(5000, size=units)
    guesses = [np.where(random.random(units) < 0.8, gold, random.integers(5000, size=units)) for _ in "ab"]
    paths = [scratch / f"{name}.csv" for name in ("gold", "a", "b")]
    for path, values in zip(paths, [gold, *guesses], strict=True):
        with path.open("w") as file:
            file.write("id,binary,label,score\n")
            file.writelines(f"{item},{value % 2},{value},{value}\n" for item, value in enumerate(values))
    for name, settings in [
        ("2 labels", ["classification", "--set", "label_column=binary"]),
        ("5,000 labels", ["classification"]),
        ("Pearson", ["regression", "--set", "primary=pearson"]),
        ("Spearman", ["regression"]),
    ]:
        run = compare(binary, "--preset", *settings, *paths)
        cost = f"{run.seconds:.1f} s, {run.megabytes:.0f} MB"
        print(f"{units:,} units, {name}: {cost}, {run.output['samples']:,} samples")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build")
    parser.add_argument("--conformance", type=Path, help="the folder with defteval/ and defteval-systems/")
    parser.add_argument("--units", type=int, nargs="+", default=[], help="sizes of generated test sets")
    arguments = parser.parse_args()
    if not arguments.conformance and not arguments.units:
        parser.error("give --conformance, --units or both")
    with tempfile.TemporaryDirectory() as scratch:
        for units in arguments.units:
            large(arguments.binary, Path(scratch), units)
        if arguments.conformance:
            defteval(arguments.binary, arguments.conformance, Path(scratch))


if __name__ == "__main__":
    main()
