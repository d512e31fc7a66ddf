"""Runs the samples of docs/recipes.md, and prints the page with their output filled in.

    python tests/docs/recipes.py --write    # Updates the page.

Reports come from the built command, $XLA_LITE or else the one in bazel-bin. So the page is checked
with the pinned JAX of .ci/requirements.txt, and without building the Python module.
"""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import types
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/recipes.md"
COMMAND = os.environ.get("XLA_LITE", ROOT / "bazel-bin/tools/xla-lite")
# A sample starts with the name of its file, and may be followed by its output.
# The fence is `py`, since tests/python runs `python` samples, and has no Flax or Keras.
SAMPLE = re.compile(r"```py\n(# (\S+)\n.*?)```\n(?:\n```text\n.*?```\n)?", re.DOTALL)


def proto_field(number, payload):
    length, encoded = len(payload), bytearray([number << 3 | 2])
    while length > 127:
        encoded.append(length & 127 | 128)
        length >>= 7
    return bytes([*encoded, length]) + payload


class Report:
    """The part of xla_lite.Report that the page uses."""

    def __init__(self, compiled):
        module = compiled.runtime_executable().hlo_modules()[0].as_serialized_hlo_module_proto()
        assignment = compiled.memory_analysis().serialized_buffer_assignment_proto
        self.proto = proto_field(1, module) + proto_field(3, assignment)

    def analyze(self, *flags):
        with tempfile.NamedTemporaryFile(suffix=".hlo.pb") as file:
            file.write(self.proto)
            file.flush()
            command = [COMMAND, "analyze", file.name, "--backend=cpu", *flags]
            return subprocess.check_output(command, text=True)

    def __str__(self):
        return self.analyze()

    @property
    def device_bytes(self):
        return json.loads(self.analyze("--json"))["device_bytes"]


def refreshed(page):
    sys.modules["xla_lite"] = types.SimpleNamespace(analyze=Report)
    scope = {"__name__": "recipes"}

    def run(match):
        code, name = match.groups()
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(code, name, "exec"), scope)
        output = printed.getvalue()
        return f"```py\n{code}```\n" + (f"\n```text\n{output}```\n" if output else "")

    result, samples = SAMPLE.subn(run, page)
    assert samples == page.count("```py"), "a sample does not start with its file's name"
    return result


if __name__ == "__main__":
    page = refreshed(PAGE.read_text())
    if "--write" in sys.argv:
        PAGE.write_text(page)
    else:
        print(page, end="")
