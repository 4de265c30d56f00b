"""Blocks of awkward shapes, under every heuristic scheduler and option."""

import random
from collections.abc import Callable
from pathlib import Path

from inputs import assembly
from inputs.folder import write
from measure import Cost
from wide.case import Case, Step, command, commands, files, run

SCHEDULERS = ["index", "height", "height_hi", "degree", "depth", "dragon", "cycle", "backward"]
_MACHINE = """width = {0}
units = {{ alu = {0}, mem = {1}, mul = {1} }}
[ops]
default = {{ unit = "alu" }}
ld = {{ unit = "mem", latency = {2} }}
st = {{ unit = "mem" }}
mul = {{ unit = "mul", latency = {2}, busy = {3} }}
"""
MACHINES = {
    "machines/wide.toml": _MACHINE.format(256, 64, 4, 2),
    "machines/slow.toml": _MACHINE.format(2, 1, 200, 99),
}


def _mixed(index: int) -> str:
    chance = random.Random(index)
    a, b, c = (f"r{chance.randrange(24)}" for _ in range(3))
    at = f"[p{chance.randrange(3)}+{4 * chance.randrange(99)}]"
    return chance.choice(
        [f"{a} = ld {at}", f"st {at}, {a}", f"{a} = mul {b}, {c}", f"{a} = add {b}, 1"]
    )


# The instruction at each index.
SHAPES: dict[str, Callable[[int], str]] = {
    "a chain": lambda n: f"v{n + 1} = mul v{n}, 3",
    "no edges": lambda n: f"v{n} = {'mul' if n % 3 else 'add'} {n}, 3",
    "one value read by all": lambda n: f"v{n} = add v0, {n}",
    "one name overwritten": lambda n: f"x = mul y, {n}" if n % 99 else "y = add x, 1",
    "a tree of sums": lambda n: f"v{n} = add v{n // 2}, v{max(n - 40, 0)}",
    "unknown pointers": lambda n: f"st [p{n}], {n}" if n % 2 else f"v{n} = ld [p{n}]",
    "runs of loads, then of stores": lambda n: (
        f"st [q+{8 * n}], v{n - 900}" if n // 900 % 2 else f"v{n} = ld [p+{8 * n}]"
    ),
    "overlapping bytes": lambda n: (
        f"st [{n * 7 % 500}], {n}" if n % 9 == 0 else f"v{n} = ld [{n % 500}]"
    ),
    "mixed code": _mixed,
    "many exits": lambda n: _mixed(n) if n % 8 else f"exit c{n} live r{n % 24}",
}


def _backwards(folder: Path, size: int) -> Cost:
    request = f'kernel = "k.ir"\nschedulers = ["index"]\norder = {list(range(size))[::-1]}\n'
    return run(write(folder, {"order.toml": request}), "run", "order.toml")


def _kernel(shape: Callable[[int], str]) -> Callable[[Path, int], object]:
    return files(lambda size: {**MACHINES, "k.ir": "\n".join(map(shape, range(size))) + "\n"})


def _options(file: str, *options: str) -> dict[str, Step]:
    return {f"`{option}`": command(f"run {file} {option}") for option in options}


_PLACING = "--scheduler dragon --scheduler cycle --scheduler backward"
_STEPS = {
    **{f"`{name}`": command(f"run k.ir --machine dual --scheduler {name}") for name in SCHEDULERS},
    "the key `pressure`": command("run k.ir --machine dual --scheduler cycle:pressure,height"),
    "a wide machine": command(f"run k.ir --machine wide {_PLACING}"),
    "a slow machine": command(f"run k.ir --machine slow {_PLACING}"),
    "the order reversed": _backwards,
    **_options(
        "k.ir --machine dual --scheduler cycle",
        *["--alias none", "--alias all", "--rename", "--registers 32", "--speculate"],
        *["--emit", "--json"],
    ),
}
_GCC = "--scheduler gcc272"
_VIEWS = _options(
    "k.ir --machine dual",
    *(f"--show {view}" for view in ["code,values", "graph", "chart", "pressure", "steps"]),
    *[
        "--show graph,chart --svg k.svg",
    ],
    "--unroll 100 --rename",
)
_REAL = _options(
    "k.s --machine inorder", "--scheduler cycle", "--json", "--emit", "--alias none", "--rename"
)
_MIPS = [
    "lw $8, {}($4)",
    "addu $9, $8, $9",
    "sw $9, {}($5)",
    "li $10, {}",
    "mult $9, $10",
    "mflo $11",
]
_ILOC = ["loadI {} => r1", "load r1 => r2", "mult r2, r3 => r3", "store r3 => r1", "output {}"]


def _repeated(name: str, lines: list[str]) -> Callable[[Path, int], object]:
    def line(n: int) -> str:
        return lines[n % len(lines)].format(n % 999 * 4) + "\n"

    return files(lambda size: {name: "".join(map(line, range(size)))})


def _steps(shape: str) -> dict[str, Step]:
    """Independent multiplies are past the limit of `gcc272`."""
    return _STEPS if shape == "no edges" else _STEPS | _options("k.ir", _GCC)


CASES = [
    *(Case(name, 10_000, _kernel(shape), _steps(name)) for name, shape in SHAPES.items()),
    Case("sums with no edges", 10_000, _kernel("v{0} = add {0}, 3".format), _options("k.ir", _GCC)),
    Case("views of mixed code", 50, _kernel(_mixed), _VIEWS),
    Case("views of no edges", 50, _kernel(SHAPES["no edges"]), _VIEWS),
    Case("a RISC-V block", 10_000, files(lambda size: {"k.s": assembly.block(size)}), _REAL),
    Case("RISC-V loops", 10_000, files(lambda size: {"k.s": assembly.loops(size)}), _REAL),
    Case(
        "two builds",
        500,
        files(lambda n: {"k.s": assembly.loops(n)}),
        commands("run k.s --against k.s"),
    ),
    Case("MIPS", 10_000, _repeated("k.mips", _MIPS), _options("k.mips", "--emit", _GCC)),
    Case("ILOC", 10_000, _repeated("k.i", _ILOC), _options("k.i", "--rename --emit")),
]
