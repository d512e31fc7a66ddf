"""Judges XLA's plan and ours for each GPU module in dump folders.

    python judge.py XLA_LITE REFEREE_FOLDER DUMP_FOLDER...

Prints each module where XLA's plan is not proved safe, the referee rejects ours, text and proto
disagree, or ours needs more than XLA's temp + 0.1% + 1 KiB. Exits 1 if there is any.
"""

import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path


def fault_in(referee, path):
    try:
        referee.Referee(referee.hlo.load(path), gpu=True).judge()
    except referee.Unsafe as fault:
        return str(fault)


def complaints(command, referee, proto):
    def run(*arguments):
        return subprocess.run([command, *arguments], capture_output=True, text=True, check=False)

    for form in (proto, proto.with_name(proto.name.replace(".hlo.pb", ".txt"))):
        if " is safe" not in (verdict := run("verify", form)).stdout:
            yield verdict.stdout + verdict.stderr
    with tempfile.NamedTemporaryFile(suffix=".hlo.pb") as output:
        report = json.loads(run("analyze", proto, "--json", "--output", output.name).stdout)
        # Where it rejects XLA's plan too, the referee lacks a rule.
        if (fault := fault_in(referee, output.name)) and fault != fault_in(referee, proto):
            yield f"the referee says: {fault}"
    ours, theirs = report["bytes"]["temp"], report["xla"]["bytes"]["temp"]
    if report["estimate"] or ours > theirs * 1.001 + 1024:
        yield f"our temp is {ours}, its floor {report['floor']['this_order']} and XLA's {theirs}"


if __name__ == "__main__":
    command, tools, *folders = sys.argv[1:]
    sys.path.append(tools)
    referee = importlib.import_module("referee")
    protos = [p for f in folders for p in sorted(Path(f).glob("*gpu_after_optimizations.hlo.pb"))]
    found = [(p.name, text) for p in protos for text in complaints(command, referee, p)]
    for name, text in found:
        print(f"{name}: {text.strip()}")
    print(f"{len(protos)} modules, {len(found)} complaints")
    sys.exit(bool(found) or not protos)
