"""Writes a random wordnet in plWordNet's files, and a text whose sentences draw on nearby synsets."""

import argparse
import itertools
import random
from collections.abc import Iterable
from pathlib import Path

SYLLABLES = [consonant + vowel for consonant in "bcdfghjklmnprstwz" for vowel in "aeiouy"]
FUNCTION_WORDS = ["i", "w", "na", "z", "do", "to", "nie", ","]
SENTENCE_LENGTH = 15


def write(path: Path, rows: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(row + "\n" for row in rows))


def generate(folder: Path, synsets: int, tokens: int) -> None:
    chance = random.Random(1)
    spellings = ("".join(chance.choices(SYLLABLES, k=chance.randint(3, 4))) for _ in range(synsets * 3 // 4))
    lemmas = list(dict.fromkeys(spellings))
    # Zipf's law: the early lemmas are frequent, and have many senses.
    frequencies = list(itertools.accumulate(1 / rank for rank in range(10, len(lemmas) + 10)))
    polysemy = list(itertools.accumulate(rank**-0.5 for rank in range(100, len(lemmas) + 100)))
    extra = chance.choices(range(len(lemmas)), cum_weights=polysemy, k=synsets * 4 // 3 - len(lemmas))
    unit_lemmas = [*range(len(lemmas)), *extra]
    chance.shuffle(unit_lemmas)
    units = [(lemma, place % synsets) for place, lemma in enumerate(unit_lemmas)]

    def near(synset: int) -> int:
        return (synset + round(chance.gauss(0, 100))) % synsets

    def word(topic: int) -> str:
        if chance.random() < 0.3:
            return lemmas[units[near(topic)][0]]
        return chance.choices(lemmas, cum_weights=frequencies)[0]

    def relations() -> Iterable[str]:
        for synset in range(1, synsets):
            above = min(near(synset // 5), synset - 1)
            yield f"{synset + 1} {above + 1} hypernym"
            yield f"{above + 1} {synset + 1} hyponym"
            yield f"{synset + 1} {near(synset) + 1} related"

    def gloss(synset: int) -> str:
        return f's{synset} "**{lemmas[units[synset][0]]}** {" ".join(word(synset) for _ in range(8))}"'

    def text() -> Iterable[str]:
        while True:
            topic = chance.randrange(synsets)
            for _ in range(SENTENCE_LENGTH - 1):
                yield chance.choice(FUNCTION_WORDS) if chance.random() < 0.35 else word(topic)
            yield "."

    wordnet = folder / "wordnet"
    write(wordnet / "lemmas.txt", (f"{lemma},noun" for lemma in lemmas))
    write(wordnet / "synsets.txt", (f"s{synset}" for synset in range(synsets)))
    write(wordnet / "lexicalunits.txt", (f"{lemma + 1} {synset + 1}" for lemma, synset in units))
    write(wordnet / "synset_rels.txt", relations())
    write(
        wordnet / "lexicalunit_rels.txt", (f"{it + 1} {near(it) + 1} derived" for it in range(0, synsets, 2))
    )
    write(wordnet / "synset_defs_examples.txt", map(gloss, range(0, synsets, 2)))
    rows = (f"{place}\t{lemma}\t{lemma}" for place, lemma in enumerate(itertools.islice(text(), tokens)))
    write(folder / "text.tsv", ["ORDER_ID\tORTH\tLEMMA", *rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--synsets", type=int, default=300_000)
    parser.add_argument("--tokens", type=int, default=30_000)
    arguments = parser.parse_args()
    generate(arguments.folder, arguments.synsets, arguments.tokens)
