"""Twenty programs that need too much memory, each beside the fix that its report advised first.

    python tests/advice/programs.py OUT [NAME ...] [--gpu SPEC.txtpb]

compiles the CPU programs, or with --gpu the others, to OUT/NAME.hlo.pb.gz and
OUT/NAME.fixed.hlo.pb.gz, and prints XLA's total bytes for both. Nothing is run at size, and no GPU
is needed: SPEC is XLA's description of one. Needs Flax, Equinox, Optax, Diffrax and Keras.
"""

import argparse
import gzip
import importlib
import os
import sys
import tempfile
from pathlib import Path

import jax
from common import PROGRAMS
from jax.experimental import topologies

LIBRARIES = "linen", "nnx", "equinox", "keras", "optax"


def compile_to(path, lowered):
    """Writes the optimized module, and returns XLA's total bytes."""
    with tempfile.TemporaryDirectory() as dump:
        compiled = lowered.compile({"xla_dump_to": dump, "xla_dump_hlo_as_proto": True})
        proto = max(Path(dump).glob("*after_optimizations.hlo.pb")).read_bytes()
    path.write_bytes(gzip.compress(proto, mtime=0))
    m = compiled.memory_analysis()
    fixed = m.argument_size_in_bytes + m.output_size_in_bytes - m.alias_size_in_bytes
    return fixed + m.temp_size_in_bytes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*", help="compiles these, whatever their usual backend")
    parser.add_argument("--gpu", type=Path, metavar="SPEC")
    parser.add_argument("--only", choices=["original", "fixed"])
    options = parser.parse_args()

    os.environ["KERAS_BACKEND"] = "jax"
    os.environ["EQX_ON_ERROR"] = "off"  # Its callback cannot be lowered for an absent GPU.
    os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0"
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 8)
    # Dumps keep this folder's file names, and library paths from site-packages on.
    folders = "^.*(?=/site-packages/)|^(?!.*/site-packages/).*/"
    jax.config.update("jax_hlo_source_file_canonicalization_regex", folders)
    for library in LIBRARIES:
        try:
            importlib.import_module(f"with_{library}")
        except ImportError as error:
            print(f"leaving out the {library} programs: {error}", file=sys.stderr)

    backend, devices = "cpu", jax.devices()
    if options.gpu:
        spec = options.gpu.read_text()
        topology = topologies.get_topology_desc("gpu", "cuda", target_config=spec, topology="1x1x8")
        backend, devices = "gpu", topology.devices
    options.out.mkdir(parents=True, exist_ok=True)
    variants = [options.only == "fixed"] if options.only else [False, True]
    for name in options.names or [n for n, (b, _) in PROGRAMS.items() if b == backend]:
        make = PROGRAMS[name][1]
        totals = [
            compile_to(options.out / f"{name}{'.fixed' * fixed}.hlo.pb.gz", make(fixed, devices))
            for fixed in variants
        ]
        print(backend, name, *totals, sep="\t", flush=True)


if __name__ == "__main__":
    main()
