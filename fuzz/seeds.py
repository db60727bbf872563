"""Seed inputs and a dictionary for each target, made from the starters, the examples and the source."""

import csv
import io
import json
import re
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Folder = dict[str, bytes]

# Settings that take a preset down other paths than its defaults do.
VARIANTS = {
    "classification": ['labels = ["definition", "other"]\npositive = "definition"', 'unscored = ["other"]'],
    "conll": ['strict = true\nscheme = "IOB2"', 'match = "overlap"\ncredit = "half"', "tag_column = 2"],
    "brat": ['optional_attribute = "Maybe"\nalternative_relation = "Or"', 'corpora = { one = "*1.*" }'],
    "inline": ['match = "contains"\nmax_extra = 1', 'count = "string"'],
    "spans": ['count = "slot"', 'match = "overlap"'],
    "muc": ['alignment = "greedy-f1"\ndesignators = ["Inc."]\ncleaned_credit = "half"'],
    "rouge": ['stem = true\ntokenizer = "ascii"'],
    "bleu": ['tokenizer = "intl"\nlowercase = true', 'tokenizer = "zh"'],
    "chrf": ["word_order = 2"],
    "ranking": ['measures = ["ndcg", "map@3", "r_precision", "success@1"]\nmin_relevance = 2'],
}

PROGRAM = {"metadata": b"command: python3 $program/score.py '$input' $output\n", "score.py": b""}

CODABENCH = """version: 2
title: Definitions
image: logo.png
terms: page.md
pages: [{title: About, file: page.html}]
fact_sheet:
  kind: {key: kind, type: select, title: Kind, selection: [a, b], is_required: "true", is_on_leaderboard: no}
tasks:
  - {index: 0, name: Practice, scoring_program: program.zip, reference_data: gold/practice}
  - {index: 1, name: Test, scoring_program: program.zip, reference_data: gold/test, input_data: inputs/test}
solutions: [{index: 0, tasks: [0], path: gold/practice}]
phases:
  - {index: 0, name: Practice, start: 1-2-2026, end: 2026-03-01, tasks: [0], max_submissions_per_day: 5}
  - {index: 1, name: Test, start: "31 Mar 2026 11:59 PM", end: 2026-04-30T23:59:00-12:00, tasks: [1],
     hide_output: true, execution_time_limit: 60, starting_kit: inputs/practice}
leaderboards:
  - title: Results
    key: main
    submission_rule: Force_Best
    columns:
      - {title: F1, key: f1, index: 0, precision: 4}
      - {title: Loss, key: loss, index: 1, sorting: asc, hidden: true}
      - {title: Mean, key: mean, index: 2, computation: avg, computation_indexes: [0, 1]}
"""

CODALAB = """title: Definitions
has_registration: true
end_date: 2026-06-01
html: {overview: page.html, evaluation: page.html, terms: page.html, data: page.html}
phases:
  1: {phasenumber: 1, label: Practice, start_date: 2026-01-01, max_submissions: 100,
      scoring_program: program.zip, reference_data: gold/practice}
  2:
    phasenumber: 2
    label: Test
    start_date: 2026-03-01 12:00:00 +02:00
    leaderboard_management_mode: hide_results
    scoring_program: program.zip
    reference_data: gold/test
leaderboard:
  leaderboards:
    Results: &results {label: Results, rank: 1}
  column_groups:
    English: &english {label: English, rank: 1}
  columns:
    f1: {leaderboard: *results, label: F1, rank: 1, numeric_format: 4, column_group: *english}
    loss: {leaderboard: *results, label: Loss, rank: 2, sort: asc}
    rank:
      leaderboard: *results
      sort: asc
      computed: {operation: Avg, fields: "f1, loss", weights: "2, 1"}
"""


def as_text(folder: Folder) -> bytes:
    """The form that `folder` in src/lib.rs reads."""
    return b"".join(b"\x1c" + name.encode() + b"\n" + content for name, content in folder.items())


def read_folder(folder: Path) -> Folder:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def moved(folder: Folder, old: str, new: str) -> Folder:
    return {new + name.removeprefix(old): content for name, content in folder.items() if name.startswith(old)}


def starters(binary: Path) -> dict[str, Folder]:
    with tempfile.TemporaryDirectory() as scratch:
        presets = sorted(path.stem for path in (ROOT / "crates/scorer/presets").glob("*.toml"))
        for preset in presets:
            command = [str(binary), "init", "--preset", preset, f"{scratch}/{preset}"]
            subprocess.run(command, check=True, capture_output=True)
        return {preset: read_folder(Path(scratch, preset)) for preset in presets}


def other_table_formats(table: bytes) -> Iterator[Folder]:
    rows = list(csv.reader(io.StringIO(table.decode())))
    objects = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    yield {"table.tsv": "\r\n".join("\t".join(row) for row in rows).encode("utf-16")}
    yield {"table.json": json.dumps(objects).encode()}
    yield {"table.jsonl": "\n".join(map(json.dumps, objects)).encode()}

    strings = [cell for row in rows for cell in row]
    cells = "".join(
        f'<row r="{number}">'
        + "".join(
            f'<c r="{column}{number}" t="s"><v>{strings.index(cell)}</v></c>'
            for column, cell in zip("AB", row, strict=True)
        )
        + "</row>"
        for number, row in enumerate(rows, 1)
    )
    links = '<Relationships><Relationship Id="r" Type="{}" Target="{}"/></Relationships>'
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    parts = {
        "_rels/.rels": links.format(kind + "officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": links.format(kind + "worksheet", "worksheets/a.xml"),
        "xl/workbook.xml": '<workbook><sheets><sheet name="A" sheetId="1" r:id="r"/></sheets></workbook>',
        "xl/sharedStrings.xml": "<sst>" + "".join(f"<si><t>{text}</t></si>" for text in strings) + "</sst>",
        "xl/worksheets/a.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
    }
    yield {f"table.xlsx!/{name}": text.encode() for name, text in parts.items()}


def readers(folders: dict[str, Folder]) -> Iterator[bytes]:
    for preset, folder in folders.items():
        for phase in ("practice", "test"):
            gold = moved(folder, f"gold/{phase}/", "")
            predictions = [gold]
            if preset == "ranking":
                run = re.sub(rb"(?m)^(\S+)\s+\S+\s+(\S+)\s+(\S+)$", rb"\1 Q0 \2 1 \3 run", gold["qrels.txt"])
                predictions = [{"run.txt": run}]
            if preset in ("classification", "regression") and phase == "test":
                predictions += other_table_formats(*gold.values())
            given = moved(gold, "", "gold/") | moved(folder, f"inputs/{phase}/", "inputs/")
            for prediction in predictions:
                for variant in ["", *VARIANTS.get(preset, [])]:
                    settings = {"scorer.toml": f'preset = "{preset}"\n{variant}'.encode()}
                    yield as_text(settings | given | moved(prediction, "", "prediction/"))

    templates = (
        b'{"id": "d", "objects": [{"type": "event", "slots": {"kind": "talk", "chair": {"ref": "p"}}},'
        b' {"type": "person", "id": "p", "slots": {"name": [{"value": "Ana", "tag": "x"}, 3]}}]}'
    )
    settings = {"scorer.toml": b'kind = "templates"\nformat = "jsonl"'}
    yield as_text(settings | {"gold/a.jsonl": templates, "prediction/a.jsonl": templates})

    table = 'kind = "program"\nprogram = "a"\nmeasures = ["f1", "b", { name = "c", mean = ["f1", "b"] }]\n'
    for scores in ({"scores.txt": b"f1: 0.5 # c\n'b':1e-5"}, {"scores.json": b'{"f1": 0.5, "b": NaN}'}):
        output = scores | {"unit_scores.csv": b"id,score,weight\na,1,1\nb,0,1\n"}
        given = {"gold/ids": b"a\nb\n"} | moved(PROGRAM, "", "program/") | moved(output, "", "output/")
        for variant in ('units = "ids"', 'contract = "codalab"'):
            yield as_text({"scorer.toml": (table + variant).encode()} | given)


def archive(folders: dict[str, Folder]) -> Iterator[bytes]:
    yield from map(as_text, folders.values())
    for definition in sorted(ROOT.glob("examples/*/competition.toml")):
        # The first lines of each file are enough to reach the rules that the definition uses.
        files = read_folder(definition.parent).items()
        short = {name: b"".join(content.splitlines(keepends=True)[:6]) for name, content in files}
        yield as_text(short | {"competition.toml": definition.read_bytes()})


def zips(folders: dict[str, Folder]) -> Iterator[bytes]:
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        for large in (False, True):
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w", method) as packed:
                packed.mkdir("zażółć")
                for name, content in moved(folders["classification"], "gold/", "zażółć/").items():
                    with packed.open(name, "w", force_zip64=large) as entry:
                        entry.write(content)
            yield buffer.getvalue()


def importer(folders: dict[str, Folder]) -> Iterator[bytes]:
    starter = folders["classification"]
    data = moved(starter, "gold/", "gold/") | moved(starter, "inputs/", "inputs/")
    pages = {"page.md": starter["pages/overview.md"], "page.html": b'<h1>A</h1><p>b <img src="logo.png">'}
    program = moved(PROGRAM, "", "program.zip!/") | {"logo.png": b"PNG"}
    for manifest in (CODABENCH, CODALAB):
        bundle = {"competition.yaml": manifest.encode()} | program | pages | data
        yield as_text(bundle)
        yield as_text(moved(bundle, "", "bundle/"))


def dictionary(crate: str) -> str:
    """The crate's short string literals. Without a sanitizer, libFuzzer cannot see what is compared."""
    source = "".join(path.read_text() for path in (ROOT / "crates" / crate / "src").rglob("*.rs"))
    words = {word.encode() for word in re.findall(r'"([^"\\\s{}]{1,32})"', source)}
    awkward = "\ufeff é e\u0301 İ ß 😀 \u00a0 \u2028 \r\n NaN inf 1e308 1e-320 -0 4294967296 9999-12-31 -1"
    words |= {word.encode() for word in [*awkward.split(" "), str(2**63 - 1), str(2**64 - 1)]}
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in sorted(words))
