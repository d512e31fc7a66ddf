"""Where the real dumps lie, and XLA's own figures for them.

A few small dumps of the corpus are committed, so that their checks run without ../shared too.
"""

import csv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
CORPORA = (ROOT / "tests/data/corpus", SHARED / "corpus")


def rows():
    """By "set/name", with the figures as numbers; a missing one is left out."""
    tables = [table for corpus in CORPORA for table in corpus.glob("baseline.tsv")]
    return {
        f"{row['set']}/{row['name']}": {k: int(v) for k, v in row.items() if v.isdigit()}
        for table in tables
        for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t")
    }


def dumps(*sets):
    paths = (path for corpus in CORPORA for s in sets for path in corpus.glob(f"{s}/*"))
    return sorted({f"{path.parent.name}/{path.name}" for path in paths})


def allowance(temp):
    """What counts as no more than `temp`."""
    return temp * 1.001 + 1024
