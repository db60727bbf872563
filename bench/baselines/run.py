"""Times `tallyard baseline pagerank` beside SciPy and igraph, on a folder that generate.py wrote.

Tallyard is timed as a whole process. The peers are timed for their walks alone, on the same graph in memory,
and with one walk for each different lemma as well. They would take long, so they walk only for a sample,
and their time is scaled to all the lemmas. The figures are processor time.
"""

import argparse
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import igraph
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

DAMPING = 0.85
# UKB's default.
ITERATIONS = 30
STEM = 4
# How many walks SciPy follows at once.
BATCH = 32
IGRAPH_WALKS = 2


@dataclass
class Wordnet:
    adjacency: Any
    senses: dict[str, list[int]]
    stems: dict[str, int]

    def starts(self, lemma: str) -> list[int]:
        return [*self.senses[lemma], self.stems[lemma[:STEM]]]


def read(folder: Path) -> Wordnet:
    def rows(name: str) -> list[str]:
        return (folder / name).read_text().splitlines()

    def pairs(name: str) -> NDArray[np.int64]:
        return np.loadtxt(folder / name, dtype=np.int64, usecols=(0, 1)) - 1

    lemmas, synsets = [row.split(",")[0] for row in rows("lemmas.txt")], len(rows("synsets.txt"))
    units = pairs("lexicalunits.txt")
    senses: dict[str, list[int]] = {}
    described = []
    for lemma, synset in units.tolist():
        senses[lemmas[lemma]] = list(dict.fromkeys([*senses.get(lemmas[lemma], []), synset]))
        described.append((synset, lemmas[lemma]))
    for row in rows("synset_defs_examples.txt"):
        name, _, *words = row.split()
        described += [(int(name[1:]), word) for word in words]
    stems: dict[str, int] = {}
    to_stems = [(synset, stems.setdefault(word[:STEM], synsets + len(stems))) for synset, word in described]
    edges = np.concatenate([pairs("synset_rels.txt"), units[pairs("lexicalunit_rels.txt"), 1], to_stems])
    edges = edges[edges[:, 0] != edges[:, 1]]
    one_way = sparse.csr_array((np.ones(len(edges)), edges.T), shape=(synsets + len(stems),) * 2)
    return Wordnet((one_way + one_way.T > 0).astype(np.float32), senses, stems)


def tallyard(binary: Path, folder: Path) -> tuple[float, float, list[str]]:
    """Seconds, megabytes, and each token's sense."""
    with tempfile.TemporaryDirectory() as output:
        paths: list[str | Path] = ["--train", folder / "wordnet", "--input", folder / "text.tsv"]
        process = subprocess.Popen([binary, "baseline", "pagerank", *paths, "--output", output])
        usage = os.wait4(process.pid, 0)[2]
        rows = Path(output, "text.tsv").read_text().splitlines()[1:]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, [row.split("\t")[-1] for row in rows]


def scipy_ranks(wordnet: Wordnet, lemmas: list[str]) -> tuple[float, dict[str, NDArray[np.float32]]]:
    """Seconds for each walk, and each lemma's ranks."""
    step = (wordnet.adjacency * (DAMPING / wordnet.adjacency.sum(axis=0))).tocsr().astype(np.float32)
    ranks: dict[str, NDArray[np.float32]] = {}
    start = time.process_time()
    for first in range(0, len(lemmas), BATCH):
        batch = lemmas[first : first + BATCH]
        restart = np.zeros((step.shape[0], len(batch)), dtype=np.float32)
        for column, lemma in enumerate(batch):
            restart[wordnet.starts(lemma), column] = 1 / len(wordnet.starts(lemma))
        current, places = restart, restart.nonzero()
        for _ in range(ITERATIONS):
            current = step @ current
            current[places] += (1 - DAMPING) * restart[places]
        ranks |= dict(zip(batch, current.T, strict=True))
    return (time.process_time() - start) / len(lemmas), ranks


def igraph_seconds(wordnet: Wordnet, lemmas: list[str]) -> float:
    edges = np.column_stack(sparse.triu(wordnet.adjacency).nonzero())
    graph, start = igraph.Graph(wordnet.adjacency.shape[0], edges), time.process_time()
    for lemma in lemmas:
        graph.personalized_pagerank(damping=DAMPING, reset_vertices=wordnet.starts(lemma))
    return (time.process_time() - start) / len(lemmas)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sentences", type=int, default=20, help="how many SciPy answers")
    arguments = parser.parse_args()

    seconds, megabytes, answers = tallyard(arguments.binary, arguments.folder)
    wordnet = read(arguments.folder / "wordnet")
    tokens = [row.split("\t")[-1] for row in (arguments.folder / "text.tsv").read_text().splitlines()[1:]]
    sentences: list[dict[str, str]] = [{}]
    for lemma, answer in zip(tokens, answers, strict=True):
        if lemma == ".":
            sentences.append({})
        elif lemma in wordnet.senses:
            sentences[-1][lemma] = answer
    sample = sentences[: arguments.sentences]
    lemmas = list(dict.fromkeys(lemma for sentence in sample for lemma in sentence))
    scipy_seconds, ranks = scipy_ranks(wordnet, lemmas)

    agreements = []
    for sentence in sample:
        for lemma, answer in sentence.items():
            if len(senses := wordnet.senses[lemma]) > 1:
                totals = sum(ranks[other][senses] for other in sentence if other != lemma)
                agreements.append(answer == f"s{senses[np.argmax(totals)]}")
    walks = len(wordnet.senses.keys() & tokens)
    print(f"{wordnet.adjacency.nnz // 2} edges, {len(tokens)} tokens, {walks} different lemmas")
    print(f"tallyard {seconds:.1f} s, {megabytes:.0f} MB")
    print(
        f"SciPy    {scipy_seconds * walks:.0f} s; the same sense for {sum(agreements)} of {len(agreements)}"
    )
    print(f"igraph   {igraph_seconds(wordnet, lemmas[:IGRAPH_WALKS]) * walks:.0f} s")


if __name__ == "__main__":
    main()
