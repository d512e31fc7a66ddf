"""The JSON report against docs/report.schema.json."""

import json
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())


def closed(schema):
    """The schema, but refusing members that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | extra


@pytest.mark.parametrize(
    "flags", ["", "--module=1 --allocations --timings --budget=1GiB --schedule=minimize"]
)
def test_schema_describes_every_member(analyze, flags):
    jsonschema.validate(analyze(ROOT / "tests/data/dump", *flags.split()), closed(SCHEMA))


def test_schema_describes_the_steps_to_a_budget(analyze):
    report = analyze(ROOT / "examples/dumps", "--module=jit_step", "--budget=1", status=1)
    assert report["steps"]
    jsonschema.validate(report, closed(SCHEMA))


@pytest.mark.parametrize("name", ["report_v1.json", "report_v1_tpu.json"])
def test_first_saved_reports_still_fit(name):
    jsonschema.validate(json.loads((ROOT / "tests/data" / name).read_text()), SCHEMA)
