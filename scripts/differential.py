#!/usr/bin/env python3
"""Compares `tallyard score` and `agree` with the usual Python tools on seeded random inputs.

Every value must agree to 1e-9. docs/differential-testing.md lists the deliberate differences.
"""

import argparse
import csv
import io
import json
import math
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import fmean

import krippendorff
import pytrec_eval
from nervaluate.evaluator import Evaluator
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from scipy import stats
from seqeval import metrics as seqeval
from seqeval import scheme as seqeval_schemes
from sklearn import metrics as sklearn
from sklearn.preprocessing import MultiLabelBinarizer

TOLERANCE = 1e-9


@dataclass(frozen=True)
class Case:
    """One run of the scorer, and what a peer says of the same data. NaN stands for undefined."""

    preset: str
    settings: Mapping[str, object]
    extension: str
    gold: str
    prediction: str
    expected: Mapping[str, float]


@dataclass(frozen=True)
class AgreementCase:
    """Annotation sets, each as its files by name. A pair's values are named as in `0 2 kappa`."""

    preset: str
    settings: Mapping[str, object]
    sets: Sequence[Mapping[str, str]]
    expected: Mapping[str, float]


def table(random: Random, extension: str, column: str, values: Sequence[object]) -> str:
    """A table of values by id, in shuffled order."""
    rows = [(f"item{number}", value) for number, value in enumerate(values)]
    random.shuffle(rows)
    if extension == "jsonl":
        return "".join(json.dumps({"id": name, column: value}) + "\n" for name, value in rows)
    text = io.StringIO()
    csv.writer(text, delimiter="\t" if extension == "tsv" else ",").writerows([("id", column), *rows])
    return text.getvalue()


def table_case(
    random: Random,
    preset: str,
    settings: Mapping[str, object],
    values: tuple[Sequence[object], Sequence[object]],
    expected: Mapping[str, float],
) -> Case:
    """Writes gold and predicted values in a random format that can hold them."""
    column = {"classification": "label", "multilabel": "label", "regression": "score"}.get(preset, "text")
    extension = "jsonl" if isinstance(values[0][0], list) else random.choice(["csv", "tsv", "jsonl"])
    gold, prediction = (table(random, extension, column, side) for side in values)
    return Case(preset, settings, extension, gold, prediction, expected)


def label_averages(gold: object, predicted: object, labels: Sequence[str] | None = None) -> dict[str, float]:
    expected = {}
    for average in ("macro", "micro", "weighted"):
        precision, recall, f1, _ = sklearn.precision_recall_fscore_support(
            gold, predicted, labels=labels, average=average, zero_division=0
        )
        expected[f"{average}_f1"] = f1
        if average != "weighted":
            expected |= {f"{average}_precision": precision, f"{average}_recall": recall}
    return expected | {"accuracy": sklearn.accuracy_score(gold, predicted)}


def classification(random: Random) -> Iterator[Case]:
    labels = [f"class{number}" for number in range(random.randint(2, 8))]
    gold = random.choices(labels[: random.randint(1, len(labels))], k=random.randint(1, 80))
    predicted = [label if random.random() < 0.5 else random.choice(labels) for label in gold]
    expected = label_averages(gold, predicted) | {"mcc": sklearn.matthews_corrcoef(gold, predicted)}
    yield table_case(random, "classification", {}, (gold, predicted), expected)

    positive = random.choice(gold)
    precision, recall, f1, _ = sklearn.precision_recall_fscore_support(
        gold, predicted, labels=[positive], average="macro", zero_division=0
    )
    expected = label_averages(gold, predicted, labels) | {"precision": precision, "recall": recall, "f1": f1}
    yield table_case(
        random, "classification", {"labels": labels, "positive": positive}, (gold, predicted), expected
    )


def multilabel(random: Random) -> Iterator[Case]:
    labels = [f"topic{number}" for number in range(random.randint(3, 7))]
    gold = [labels[:2]] + [random.sample(labels, random.randint(0, 3)) for _ in range(random.randint(0, 60))]
    predicted = [
        item if random.random() < 0.4 else random.sample(labels, random.randint(0, 3)) for item in gold
    ]
    binarizer = MultiLabelBinarizer().fit(gold + predicted)
    expected = label_averages(binarizer.transform(gold), binarizer.transform(predicted))
    yield table_case(random, "multilabel", {}, (gold, predicted), expected)
    joined = [",".join(item) for item in gold], [",".join(item) for item in predicted]
    yield table_case(random, "multilabel", {}, joined, expected)


def regression(random: Random) -> Iterator[Case]:
    # Few digits make ties, and a large offset punishes careless sums of squares.
    digits, offset = random.choice([0, 1, 12]), random.choice([0, 1e5])
    gold = [offset + round(random.gauss(0, 2), digits) for _ in range(random.randint(2, 120))]
    slope = random.uniform(-1, 1)
    predicted = [offset + round(slope * (value - offset) + random.gauss(0, 1), digits) for value in gold]
    expected = {
        "spearman": stats.spearmanr(gold, predicted).statistic,
        "pearson": stats.pearsonr(gold, predicted).statistic,
        "rmse": sklearn.root_mean_squared_error(gold, predicted),
        "mae": sklearn.mean_absolute_error(gold, predicted),
    }
    yield table_case(random, "regression", {}, (gold, predicted), expected)


ENTITY_TYPES = ["PER", "LOC", "creative-work"]

# The prefixes of each scheme, and the tags of one chunk that is well formed in it.
SCHEMES = {
    "IOB2": ("BI", ["B-PER"]),
    "IOE2": ("IE", ["E-PER"]),
    "IOB1": ("BI", ["I-PER"]),
    "IOBES": ("BIES", ["S-PER"]),
    "BILOU": ("BILU", ["U-PER"]),
}


def chunks(random: Random) -> Iterator[Case]:
    """Tags are drawn freely, so most sentences have ill-formed chunks."""

    def columns(sentences: list[list[str]]) -> str:
        return "\n".join("".join(f"w{at} {tag}\n" for at, tag in enumerate(tags)) for tags in sentences)

    for scheme, (prefixes, chunk) in SCHEMES.items():
        types = ENTITY_TYPES[: random.randint(1, 3)]
        tags = [f"{prefix}-{name}" for prefix in prefixes for name in types] + ["O"] * len(types)
        gold = [chunk] + [random.choices(tags, k=random.randint(1, 12)) for _ in range(random.randint(1, 20))]
        predicted = [[tag if random.random() < 0.8 else random.choice(tags) for tag in row] for row in gold]
        strict = {"mode": "strict", "scheme": getattr(seqeval_schemes, scheme)}
        modes: list[tuple[dict[str, object], dict[str, object]]] = [
            ({"strict": True, "scheme": scheme}, strict)
        ]
        # seqeval's default mode does not know L and U.
        if scheme != "BILOU":
            modes.append(({}, {}))
        for settings, options in modes:
            expected = {
                name: getattr(seqeval, f"{name}_score")(gold, predicted, zero_division=0, **options)
                for name in ("precision", "recall", "f1")
            }
            yield Case("conll", settings, "conll", columns(gold), columns(predicted), expected)


def spans(random: Random) -> Iterator[Case]:
    """Spans of one side do not overlap: nervaluate pairs greedily, and could spend a gold span too soon."""
    length = 24

    def draw(near: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
        kept = [span for span in near if random.random() < 0.6]
        for _ in range(random.randint(0, 4)):
            start = random.randrange(length - 4)
            end = start + random.randint(1, 4)
            if all(end <= other[0] or other[1] <= start for other in kept):
                kept.append((start, end, random.choice(ENTITY_TYPES)))
        return sorted(kept)

    def entities(documents: list[list[tuple[int, int, str]]], shorter: int) -> list[list[dict[str, object]]]:
        return [
            [{"start": start, "end": end - shorter, "label": label} for start, end, label in found]
            for found in documents
        ]

    def lines(documents: list[list[tuple[int, int, str]]]) -> str:
        rows = enumerate(entities(documents, 0))
        return "".join(
            json.dumps({"id": f"d{at}", "text": "ż" * length, "spans": found}) + "\n" for at, found in rows
        )

    gold = [[(0, 2, "PER")]] + [draw([]) for _ in range(random.randint(1, 20))]
    predicted = [draw(document) for document in gold]
    # nervaluate's spans include their end.
    evaluator = Evaluator(entities(gold, 1), entities(predicted, 1), ENTITY_TYPES, loader="dict")
    strict = evaluator.evaluate()["overall"]["strict"]
    expected = {"precision": strict.precision, "recall": strict.recall, "f1": strict.f1}
    expected |= {"cor": strict.correct, "pos": strict.possible, "act": strict.actual}
    yield Case("spans", {}, "jsonl", lines(gold), lines(predicted), expected)


ENGLISH = (
    "the The a cat cats running runs ran ponies pony dying was generously generous skies sky agreed "
    "it's U.S. 3.5 1,000 1-2 x-ray (so) end. wait... ,5 5. 1..2 a,.9 $4 &amp; &quot;hi&quot; &amp;lt; "
    "<skipped> - a_b @ internationalization internationalizations"
)
FOREIGN = (
    "żółć Łąka ma\u0328ka Москва İz \u212aelvin ΟΔΟΣ 北京 我爱你。 „tak” 5€ ٣.٥ — 😀 "
    "a\u00a0b c\u3000d e\u001ff"
)


def texts(random: Random, vocabulary: str) -> tuple[list[list[str]], list[str]]:
    """References and predictions. Some are empty, and some span several 64-word blocks."""
    words = random.sample(vocabulary.split(" "), random.choice([3, 12, 30]))

    def text(near: Sequence[str]) -> str:
        kept = (
            word if random.random() < 0.8 else random.choice(words) for word in near if random.random() < 0.9
        )
        return "".join(
            word + random.choices([" ", "\n", "", "  "], [20, 2, 1, 1])[0] for word in kept
        ).strip()

    count = random.randint(1, 3)
    lengths = [20, *random.choices([0, 1, 3, 15, 40, 150], [1, 1, 2, 6, 4, 1], k=random.randint(0, 7))]
    sources = [random.choices(words, k=length) for length in lengths]
    return [[text(source) for _ in range(count)] for source in sources], [text(source) for source in sources]


def text_case(
    random: Random,
    preset: str,
    settings: Mapping[str, object],
    values: tuple[list[list[str]], list[str]],
    expected: Mapping[str, float],
) -> Case:
    references, predicted = values
    gold: list[object] = [item[0] if len(item) == 1 else item for item in references]
    return table_case(random, preset, settings, (gold, predicted), expected)


def rouge(random: Random) -> Iterator[Case]:
    variants = ["rouge1", "rouge2", f"rouge{random.randint(3, 9)}", "rougeL", "rougeLsum"]
    parts = {"": "fmeasure", "_precision": "precision", "_recall": "recall"}
    for tokenizer, vocabulary in (("ascii", f"{ENGLISH} {FOREIGN}"), ("unicode", ENGLISH)):
        stem = random.random() < 0.5
        values = texts(random, vocabulary)
        scorer = RougeScorer(variants, use_stemmer=stem)
        scores = [scorer.score_multi(references, text) for references, text in zip(*values, strict=True)]
        expected = {
            variant + suffix: fmean(getattr(score[variant], part) for score in scores)
            for variant in variants
            for suffix, part in parts.items()
        }
        settings = {"tokenizer": tokenizer, "stem": stem, "measures": list(expected)}
        yield text_case(random, "rouge", settings, values, expected)


def bleu(random: Random) -> Iterator[Case]:
    for tokenizer in ("13a", "intl", "zh", "char", "none"):
        references, predicted = values = texts(random, f"{ENGLISH} {FOREIGN}")
        lowercase, smoothing = random.random() < 0.3, random.choice(["exp", "none"])
        metric = BLEU(lowercase=lowercase, force=True, tokenize=tokenizer, smooth_method=smoothing)
        score = metric.corpus_score(predicted, list(zip(*references, strict=True))).score
        settings = {"tokenizer": tokenizer, "lowercase": lowercase, "smoothing": smoothing}
        yield text_case(random, "bleu", settings, values, {"bleu": score / 100})


def chrf(random: Random) -> Iterator[Case]:
    for characters, words, beta in (
        (6, 0, 2),
        (random.randint(1, 9), random.randint(1, 3), random.randint(1, 3)),
    ):
        references, predicted = values = texts(random, f"{ENGLISH} {FOREIGN}")
        lowercase = random.random() < 0.3
        metric = CHRF(char_order=characters, word_order=words, beta=beta, lowercase=lowercase)
        score = metric.corpus_score(predicted, list(zip(*references, strict=True))).score
        settings = {"char_order": characters, "word_order": words, "beta": beta, "lowercase": lowercase}
        yield text_case(random, "chrf", settings, values, {"chrf": score / 100})


def ranking(random: Random) -> Iterator[Case]:
    documents = [f"d{number}" for number in range(random.choice([8, 160]))]

    def some_documents() -> list[str]:
        return random.sample(documents, random.randint(1, len(documents)))

    queries = [f"q{number}" for number in range(random.randint(1, 12))]
    qrels = {
        query: {name: random.choice([-1, 0, 0, 0, 1, 2, 3]) for name in some_documents()} for query in queries
    }
    qrels["q0"]["d0"] = 1
    # Scores tie exactly, or only in single precision. Some queries are left out, and one is unjudged.
    answered = ["q0", "unjudged", *(query for query in queries[1:] if random.random() < 0.8)]
    run = {
        query: {name: random.randint(-5, 20) + random.choice([0, 1e-9, 0.25]) for name in some_documents()}
        for query in answered
    }
    cutoff, threshold = random.randint(1, 30), random.randint(1, 2)
    names = {
        "ndcg": "ndcg",
        "map": "map",
        "mrr": "recip_rank",
        "r_precision": "Rprec",
        "recall@100": "recall_100",
    }
    cut = {"ndcg": "ndcg_cut", "map": "map_cut", "recall": "recall", "precision": "P", "success": "success"}
    names |= {f"{ours}@{cutoff}": f"{theirs}_{cutoff}" for ours, theirs in cut.items()}
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, set(names.values()), relevance_level=threshold)
    results = evaluator.evaluate(run).values()
    expected = {
        ours: sum(result[theirs] for result in results) / len(qrels) for ours, theirs in names.items()
    }
    gold = [f"{query} 0 {name} {grade}\n" for query in qrels for name, grade in qrels[query].items()]
    lines = [f"{query} Q0 {name} 0 {score} tag\n" for query in run for name, score in run[query].items()]
    random.shuffle(lines)
    settings = {"measures": list(names), "min_relevance": threshold}
    yield Case("ranking", settings, "txt", "".join(gold), "".join(lines), expected)


def nominal_alpha(sets: Sequence[Mapping[str, str]]) -> float:
    items = sorted({item for labels in sets for item in labels})
    names = sorted({label for labels in sets for label in labels.values()})
    if len(names) == 1:
        return math.nan
    rows = [[names.index(labels[item]) if item in labels else math.nan for item in items] for labels in sets]
    return float(krippendorff.alpha(rows, level_of_measurement="nominal"))


def coefficients(sets: Sequence[Mapping[str, str]]) -> dict[str, float]:
    """Kappa and alpha of sets that give a label to each item that they have."""
    expected = {"alpha": nominal_alpha(sets)}
    for (first, one), (second, other) in combinations(enumerate(sets), 2):
        shared = [(one[item], other[item]) for item in one if item in other]
        expected[f"{first} {second} kappa"] = sklearn.cohen_kappa_score(*zip(*shared, strict=True))
        expected[f"{first} {second} alpha"] = nominal_alpha([one, other])
    return expected


def partial_sets(random: Random, labels: Sequence[str], lengths: Sequence[int]) -> list[dict[int, list[str]]]:
    """Noisy copies of units of these lengths. Every set has the first unit, and some of the others."""
    truth = [random.choices(labels, k=length) for length in lengths]
    return [
        {
            unit: [label if random.random() < 0.7 else random.choice(labels) for label in row]
            for unit, row in enumerate(truth)
            if unit == 0 or random.random() < 0.7
        }
        for _ in range(random.randint(2, 5))
    ]


def label_agreement(random: Random) -> Iterator[AgreementCase]:
    labels = [f"class{number}" for number in range(random.randint(1, 5))]
    drawn = partial_sets(random, labels, [1] * random.randint(1, 60))
    sets = [{f"item{unit}": row[0] for unit, row in units.items()} for units in drawn]
    expected = coefficients(sets)
    for (first, one), (second, other) in combinations(enumerate(sets), 2):
        shared = [(one[item], other[item]) for item in one if item in other]
        expected[f"{first} {second} f1"] = sklearn.f1_score(*zip(*shared, strict=True), average="micro")
    keys = ["".join(f"{item}\t{label}\n" for item, label in labels.items()) for labels in sets]
    yield AgreementCase("classification", {}, [{"a.tsv": f"id\tlabel\n{rows}"} for rows in keys], expected)
    yield AgreementCase("wsd-keys", {}, [{"a.key": rows} for rows in keys], expected)


def span_agreement(random: Random) -> Iterator[AgreementCase]:
    tags = ["O", "O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
    sets = partial_sets(random, tags, [random.randint(1, 25) for _ in range(random.randint(2, 8))])
    by_token = [
        {
            f"{unit} {token}": tag.split("-")[-1]
            for unit, row in units.items()
            for token, tag in enumerate(row)
        }
        for units in sets
    ]
    expected = coefficients(by_token)
    for (first, one), (second, other) in combinations(enumerate(sets), 2):
        sides = [[side[unit] for unit in one if unit in other] for side in (one, other)]
        is_marked = any(tag != "O" for side in sides for row in side for tag in row)
        expected[f"{first} {second} f1"] = seqeval.f1_score(*sides) if is_marked else math.nan
    files = [
        {f"{unit}.conll": "".join(f"wörd {tag}\n" for tag in row) for unit, row in units.items()}
        for units in sets
    ]
    yield AgreementCase("conll", {}, files, expected)


CHECKS: list[tuple[Callable[[Random], Iterator[Case | AgreementCase]], str]] = [
    (classification, "scikit-learn"),
    (multilabel, "scikit-learn"),
    (regression, "SciPy, scikit-learn"),
    (chunks, "seqeval"),
    (spans, "nervaluate"),
    (rouge, "rouge-score"),
    (bleu, "sacrebleu"),
    (chrf, "sacrebleu"),
    (ranking, "pytrec_eval"),
    (label_agreement, "scikit-learn, krippendorff"),
    (span_agreement, "scikit-learn, krippendorff, seqeval"),
]


def write_files(case: Case | AgreementCase, folder: Path) -> list[str]:
    """The command's arguments, as paths within the folder."""
    if isinstance(case, Case):
        files = {f"gold.{case.extension}": case.gold, f"prediction.{case.extension}": case.prediction}
    else:
        files = {f"{at}/{name}": text for at, own in enumerate(case.sets) for name, text in own.items()}
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return list(dict.fromkeys(name.split("/")[0] for name in files))


def differences(binary: Path, case: Case | AgreementCase, folder: Path) -> list[str]:
    folder = Path(tempfile.mkdtemp(dir=folder))
    command = [str(binary), "score" if isinstance(case, Case) else "agree", "--json", "--preset", case.preset]
    for key, value in case.settings.items():
        command += ["--set", f"{key}={json.dumps(value)}"]
    command += write_files(case, folder)
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60, check=False)
    if done.returncode != 0:
        return [f"refused: {done.stderr.strip()}"]
    report = json.loads(done.stdout)
    if isinstance(case, Case):
        values = report["scores"] | (report.get("counts") or {})
    else:
        pairs = report["pairs"]
        values = report | {
            f"{pair['first']} {pair['second']} {name}": pair[name] for pair in pairs for name in pair
        }

    def agrees(found: float | None, expected: float) -> bool:
        return math.isnan(expected) if found is None else abs(found - expected) <= TOLERANCE

    return [
        f"{name} is {values.get(name, 'absent')}, expected {expected}"
        for name, expected in case.expected.items()
        if name not in values or not agrees(values[name], expected)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the path of tallyard")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--rounds", type=int, default=30, help="how many seeds to try")
    parser.add_argument("--only", choices=[check.__name__ for check, _ in CHECKS], help="run one check")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    # The peers warn of each degenerate input, and those are drawn on purpose.
    warnings.simplefilter("ignore")

    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for check, peer in CHECKS:
            if arguments.only not in (None, check.__name__):
                continue
            cases = values = failed = 0
            for seed in range(arguments.seed, arguments.seed + arguments.rounds):
                for case in check(Random(seed)):
                    found = differences(arguments.binary.resolve(), case, Path(folder))
                    cases, values, failed = cases + 1, values + len(case.expected), failed + bool(found)
                    if found:
                        print(
                            f"{check.__name__}, seed {seed}, {json.dumps(case.settings)}: {'; '.join(found)}"
                        )
            print(f"{check.__name__} against {peer}: {cases} cases, {values} values, {failed} cases differ")
            failures += failed
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
