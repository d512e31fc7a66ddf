"""The packer beside SuperMalloc and the best known heights. Needs omnimalloc."""

import importlib
import importlib.metadata
import random
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from .measure import Rows, peak_mib, read_table, run, table

CAPACITY = 1_048_576
SEEDS = 10
LONG_SEARCH_SECONDS = 10

Buffer = tuple[int, int, int]  # Lower, upper and size.


def pack(file: Path, *flags: object) -> list[object]:
    return ["pack", file, "--json", *flags]


def read_buffers(file: Path) -> list[Buffer]:
    return [(int(r["lower"]), int(r["upper"]), int(r["size"])) for r in read_table(file)]


def write_buffers(file: Path, buffers: Iterable[Buffer]) -> Path:
    with file.open("w") as out:
        out.write("id,lower,upper,size\n")
        out.writelines(f"{i},{a},{b},{size}\n" for i, (a, b, size) in enumerate(buffers))
    return file


def disguised(buffers: Sequence[Buffer], seed: int) -> list[Buffer]:
    """The same problem with its rows shuffled and, for an odd seed, time reversed."""
    rows = [(-b, -a, size) if seed % 2 else (a, b, size) for a, b, size in buffers]
    random.Random(seed).shuffle(rows)
    return rows


def training_like(count: int) -> Iterable[Buffer]:
    """Activations that wait for the backward pass, gradients for the update, and scratch."""
    dice = random.Random(0)
    forward, backward = count * 4 // 10, count * 8 // 10
    for _ in range(count):
        kind, size = dice.random(), int(2 ** dice.uniform(8, 24))
        if kind < 0.25:
            lower = dice.randrange(forward)
            yield lower, backward - lower + dice.randrange(1, 50), size
        elif kind < 0.35:
            yield dice.randrange(forward, backward), dice.randrange(backward, count), size
        else:
            lower = dice.randrange(count)
            yield lower, lower + 1 + int(dice.expovariate(1 / 8)), size


def supermalloc_seconds(buffers: Sequence[Buffer]) -> float:
    """The CPU time of SuperMalloc's shortest run that fits the capacity.

    Its public call takes no capacity, and the one below goes on to minimize, so it gets longer
    and longer timeouts and only the last run counts.
    """
    core = importlib.import_module("omnimalloc._cpp")
    heuristics = importlib.import_module("omnimalloc.allocators.supermalloc").DEFAULT_HEURISTICS
    allocations = [
        core.Allocation(id=i, start=a, end=b, size=size) for i, (a, b, size) in enumerate(buffers)
    ]
    pruning = ("canonical", "dominance", "floor_inference", "monotonic_floor", "decompose")
    for attempt in range(40):
        start = time.process_time()
        base = core.Partition.from_allocations(allocations)
        orders = [base.reorder("".join(keys)).with_bound(CAPACITY + 1) for keys in heuristics]
        if core.try_solve_many(
            orders,
            CAPACITY + 1,
            None,
            timeout=0.01 * 1.25**attempt,
            num_threads=len(orders),
            **dict.fromkeys(pruning, True),
        ):
            return time.process_time() - start
    raise RuntimeError("SuperMalloc found no packing")


def percent_over(height: int, base: int) -> str:
    return f"{100 * (height / base - 1):+.3f}%"


def hard_instances(shared: Path) -> list[Path]:
    files = sorted(shared.glob("packing/minimalloc/*.csv"))
    if not files:
        raise FileNotFoundError(f"no packing/minimalloc in {shared}")
    return files


def known_instances(shared: Path) -> Iterator[tuple[str, list[object], dict[str, str]]]:
    """Each row's name, its command line, and what is recorded about the instance."""
    for known in read_table(shared / "packing/RESULTS.tsv"):
        file = shared / "packing" / known["instance"]
        yield file.stem, pack(file), known
        is_open = int(known["best_measured"]) > int(known["max_load"])
        if is_open and file.parent.name == "minimalloc":
            flag = ("--timeout", LONG_SEARCH_SECONDS)
            yield f"{file.stem} {flag[0]} {flag[1]}", pack(file, *flag), known


def generated_instances(scratch: Path) -> Iterator[tuple[str, list[object]]]:
    for count in (10_000, 100_000, 1_000_000):
        file = write_buffers(scratch / f"training{count}.csv", training_like(count))
        yield f"{count:,}", pack(file, "--output", scratch / "offsets.csv")


def command_rows(shared: Path, scratch: Path) -> Rows:
    return {
        **{f"{f.stem} --capacity": pack(f, "--capacity", CAPACITY) for f in hard_instances(shared)},
        **{name: words for name, words, _ in known_instances(shared)},
        **dict(generated_instances(scratch)),
    }


def capacity_part(command: Path, shared: Path, scratch: Path) -> str:
    def seconds(file: Path, *flags: object) -> float:
        return run(command, *pack(file, "--capacity", CAPACITY, *flags)).cpu_seconds

    times: dict[str, list[float]] = {}
    for file in hard_instances(shared):
        buffers = read_buffers(file)
        row = times[file.name[0]] = [supermalloc_seconds(buffers), seconds(file)]
        for seed in range(1, SEEDS + 1):
            other = write_buffers(scratch / "disguised.csv", disguised(buffers, seed))
            row.append(seconds(other, "--seed", seed))
    times["All"] = [sum(column) for column in zip(*times.values(), strict=True)]
    rows = (
        (name, *(f"{s * 1e3:.1f}" for s in (theirs, ours, max(others))), f"{theirs / ours:.0f}×")
        for name, (theirs, ours, *others) in times.items()
    )
    return (
        f"MiniMalloc's instances at `--capacity {CAPACITY}`, in CPU time. xla-lite is the whole"
        " command, on one thread. SuperMalloc (omnimalloc"
        f" {importlib.metadata.version('omnimalloc')}) is the solver call alone, with a thread for"
        " each of its three orders, stopped as soon as it fits. Disguised is the slowest of"
        f" {SEEDS} runs with other seeds, shuffled rows and, in half of them, time reversed.\n\n"
        + table(("Instance", "SuperMalloc, ms", "xla-lite, ms", "Disguised, ms", "Faster by"), rows)
    )


def height_part(command: Path, shared: Path) -> str:
    rows = []
    for name, words, known in known_instances(shared):
        done = run(command, *words)
        height = done.report["height"]
        heights = (known["greedy_best_fit"], known["idealloc"], known["best_measured"], height)
        rows.append(
            [
                f"`{name}`",
                f"{int(known['buffers']):,}",
                *(percent_over(int(each), int(known["max_load"])) for each in heights),
                f"{height:,}",
                f"{done.cpu_seconds:.3f}",
            ]
        )
    peers = ("Best fit", "idealloc", "Best known")
    return (
        "Heights over the max load, with no capacity given. The peers' heights are those"
        " recorded with the instances.\n\n"
        + table(("Instance", "Buffers", *peers, "xla-lite", "Height", "CPU s"), rows)
    )


def scale_part(command: Path, scratch: Path) -> str:
    rows = []
    for name, words in generated_instances(scratch):
        done = run(command, *words)
        over = percent_over(done.report["height"], done.report["floor"])
        rows.append([name, over, f"{done.cpu_seconds:.2f}", f"{peak_mib(command, *words):.0f}"])
    header = ("Buffers", "Over the max load", "CPU s", "Peak MiB")
    text = "Generated training-like lifetimes, reading and writing the CSV included.\n\n"
    return text + table(header, rows)


def section(command: Path, shared: Path, scratch: Path) -> str:
    parts = [
        capacity_part(command, shared, scratch),
        height_part(command, shared),
        scale_part(command, scratch),
    ]
    return "## Packing\n\n" + "\n".join(parts)
