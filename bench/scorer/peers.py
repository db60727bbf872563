"""Times one Python peer: peers.py GOLD PREDICTION NAME [ARGUMENT ...].

A peer parses the two texts with the least work that it needs, and returns the call that scores them.
Imports and reading from disk are not timed.
"""

import csv
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import bleuscore
import numpy
import pytrec_eval
from nervaluate.evaluator import Evaluator
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from scipy import stats
from seqeval.metrics import classification_report
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

Score = Callable[[], float]


def texts(gold: str, prediction: str) -> tuple[list[str], list[str]]:
    references, predicted = (
        {row["id"]: row["text"] for row in map(json.loads, text.splitlines())} for text in (gold, prediction)
    )
    return list(references.values()), [predicted[name] for name in references]


def cells(gold: str, prediction: str) -> tuple[list[str], list[str]]:
    wanted, predicted = (dict(csv.reader(text.splitlines()[1:])) for text in (gold, prediction))
    return list(wanted.values()), [predicted[name] for name in wanted]


def rouge_score(gold: str, prediction: str, variants: str, stem: str) -> Score:
    references, predicted = texts(gold, prediction)
    names = variants.split(",")
    scorer = RougeScorer(names, use_stemmer=stem == "true")
    return lambda: fmean(score[names[0]].fmeasure for score in map(scorer.score, references, predicted))


def bleuscore_bleu(gold: str, prediction: str) -> Score:
    references, predicted = texts(gold, prediction)
    lists = [[reference] for reference in references]

    def score() -> float:
        value = bleuscore.compute(lists, predicted, ref_len_method="sacrebleu")["bleu"]
        assert isinstance(value, float)
        return value

    return score


def sacrebleu(gold: str, prediction: str, metric: str) -> Score:
    references, predicted = texts(gold, prediction)
    # A new metric for each run, since its tokenizer remembers the lines that it has seen.
    return lambda: (BLEU() if metric == "bleu" else CHRF()).corpus_score(predicted, [references]).score / 100


def trec(gold: str, prediction: str) -> Score:
    qrels, run = pytrec_eval.parse_qrel(gold.splitlines()), pytrec_eval.parse_run(prediction.splitlines())

    def score() -> float:
        evaluator = pytrec_eval.RelevanceEvaluator(qrels, {"ndcg_cut.10", "map", "recip_rank", "recall.100"})
        return fmean(result["ndcg_cut_10"] for result in evaluator.evaluate(run).values())

    return score


def seqeval(gold: str, prediction: str) -> Score:
    wanted, predicted = (
        [
            [line.rpartition(" ")[2] for line in sentence.split("\n")]
            for sentence in text.strip().split("\n\n")
        ]
        for text in (gold, prediction)
    )
    return lambda: float(classification_report(wanted, predicted, output_dict=True)["micro avg"]["f1-score"])


def nervaluate(gold: str, prediction: str) -> Score:
    wanted, predicted = (
        [
            [span | {"end": span["end"] - 1} for span in json.loads(line)["spans"]]
            for line in text.splitlines()
        ]
        for text in (gold, prediction)
    )
    labels = ["PER", "LOC", "ORG", "MISC"]
    return lambda: float(
        Evaluator(wanted, predicted, labels, loader="dict").evaluate()["overall"]["strict"].f1
    )


def label_report(wanted: object, predicted: object) -> float:
    report = metrics.classification_report(wanted, predicted, output_dict=True, zero_division=0)
    return float(report["macro avg"]["f1-score"])


def classification(gold: str, prediction: str) -> Score:
    # scikit-learn is several times faster on numbered labels than on strings.
    wanted, predicted = cells(gold, prediction)
    numbers = {label: number for number, label in enumerate({*wanted, *predicted})}
    arrays = [numpy.array([numbers[label] for label in side]) for side in (wanted, predicted)]

    def score() -> float:
        metrics.matthews_corrcoef(*arrays)
        metrics.confusion_matrix(*arrays)
        return label_report(*arrays)

    return score


def multilabel(gold: str, prediction: str) -> Score:
    wanted, predicted = ([cell.split("|") for cell in side] for side in cells(gold, prediction))
    binarizer = MultiLabelBinarizer(sparse_output=True).fit(wanted + predicted)
    matrices = binarizer.transform(wanted), binarizer.transform(predicted)

    def score() -> float:
        metrics.accuracy_score(*matrices)
        return label_report(*matrices)

    return score


def regression(gold: str, prediction: str) -> Score:
    arrays = [numpy.array(side, dtype=float) for side in cells(gold, prediction)]

    def score() -> float:
        stats.pearsonr(*arrays)
        metrics.root_mean_squared_error(*arrays)
        metrics.mean_absolute_error(*arrays)
        return float(stats.spearmanr(*arrays).statistic)

    return score


PEERS: dict[str, Callable[..., Score]] = {
    peer.__name__: peer
    for peer in (
        rouge_score,
        bleuscore_bleu,
        sacrebleu,
        trec,
        seqeval,
        nervaluate,
        classification,
        multilabel,
        regression,
    )
}


def kilobytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field))


def main() -> None:
    """Prints the best times of as many runs as start within a second, and the memory that the first added."""
    gold_path, prediction_path, name, *arguments = sys.argv[1:]
    gold, prediction = Path(gold_path).read_text(), Path(prediction_path).read_text()
    # Forget the peak of the imports and of decoding the files.
    Path("/proc/self/clear_refs").write_text("5")
    before, began = kilobytes("VmRSS:"), time.perf_counter()
    runs: list[tuple[float, float, float, int]] = []
    while not runs or time.perf_counter() - began < 1:
        started = time.perf_counter()
        score = PEERS[name](gold, prediction, *arguments)
        parsed = time.perf_counter()
        value = score()
        ended = time.perf_counter()
        runs.append((value, ended - started, ended - parsed, kilobytes("VmHWM:") - before))
    values, whole, inner, added = zip(*runs, strict=True)
    print(json.dumps({"value": values[0], "whole": min(whole), "inner": min(inner), "kilobytes": added[0]}))


if __name__ == "__main__":
    main()
