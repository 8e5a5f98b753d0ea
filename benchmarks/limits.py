"""Extreme contracts through every command that reads one, each under a cap on memory and time."""

import json
import resource
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import STIPULE, Bench, measured

CPU_SECONDS = 60
MEMORY_BYTES = 2 * 2**30
COMMANDS = {
    "check": "check --against base",
    "lint": "lint x --target openai --target anthropic --target gemini-openapi",
    "compile": "compile x --target anthropic",
    "diff": "diff base/schemas/{file} schemas/{file}",
    "fuzz": "fuzz x",
    "catalog": "catalog --output site",
}
INDEX = "version: 1\ntargets: [openai, anthropic, gemini]\nsend: compiled\n"


def closed(properties: dict, **more: object) -> dict:
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False} | more


def chain(length: int, link: Callable[[dict], dict], leaf: dict) -> dict:
    links = {f"d{n}": link({"$ref": f"#/$defs/d{n + 1}"}) for n in range(length)}
    return closed({"top": {"$ref": "#/$defs/d0"}}, **{"$defs": links | {f"d{length}": leaf}})


def nested(depth: int, leaf: dict) -> dict:
    return closed({"a": nested(depth - 1, leaf)}) if depth else leaf


def aliases(levels: int, leaf: dict) -> str:
    doubled = (f"  d{n + 1}: &d{n + 1} {{type: object, properties: {{a: *d{n}, b: *d{n}}}}}\n" for n in range(levels))
    return f"$defs:\n  d0: &d0 {json.dumps(leaf)}\n{''.join(doubled)}$ref: '#/$defs/d{levels}'\n"


# Each takes the one leaf that differs between the base and the head.
CONTRACTS: dict[str, Callable[[dict], dict | str]] = {
    "aliases that double 12 times": lambda leaf: aliases(12, leaf),
    "aliases that double 60 times": lambda leaf: aliases(60, leaf),
    "references that double 60 times, in objects": lambda leaf: chain(60, lambda r: closed({"a": r, "b": r}), leaf),
    "references that double 60 times, in anyOf": lambda leaf: chain(60, lambda r: {"anyOf": [r, r]}, leaf),
    "references that double 60 times, in allOf": lambda leaf: chain(60, lambda r: {"allOf": [r, r]}, leaf),
    "a chain of 2,000 references": lambda leaf: chain(2000, lambda r: closed({"a": r}), leaf),
    "a chain of 50,000 bare references": lambda leaf: chain(50_000, lambda r: r, leaf),
    "objects 62 deep": lambda leaf: nested(62, leaf),
    "100,000 brackets": lambda leaf: "default: " + "[" * 100_000,
    "5,000 properties": lambda leaf: closed({f"p{n}": {"type": "integer"} for n in range(4999)} | {"last": leaf}),
    "50,000 properties": lambda leaf: closed({f"p{n}": {"type": "integer"} for n in range(50_000)} | {"last": leaf}),
    "10,000 enum values": lambda leaf: closed({"a": {"enum": [f"V{n}" for n in range(9992 + leaf["maxLength"])]}}),
    "a union of 3,000 tagged objects": lambda leaf: closed(
        {"a": {"oneOf": [closed({"kind": {"const": f"k{n}"}, "v": leaf if n == 1500 else {}}) for n in range(3000)]}}
    ),
    "pathological patterns": lambda leaf: closed(
        {
            f"p{n}": {"type": "string", "pattern": pattern % leaf["maxLength"]}
            for n, pattern in enumerate(
                (
                    "^(a+)+%d$",
                    "^(a|b)*a(a|b){3%d}$",
                    r"^(.*)(.*)\1\2-%d$",
                    "^(?=.*x)(?!.*y).{%d,900}$",
                    "^(a{1,9%d}){1,90}$",
                )
            )
        }
    ),
    "a file of 15 MiB": lambda leaf: closed({"a": leaf}, description="word " * (3 * 2**20)),
    "a file of 160 MiB": lambda leaf: closed({"a": leaf}, description="word " * (32 * 2**20)),
}


def _capped() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def attempt(arguments: str, folder: Path) -> str:
    done = measured([STIPULE, *arguments.split()], folder, _capped)
    crashed = done.exit_code not in (0, 1, 2) or "Traceback" in done.errors
    return (
        f"{done.seconds:.1f} s, {done.peak_bytes / 2**20:.0f} MiB ({'CRASH' if crashed else 'exit'} {done.exit_code})"
    )


def run(bench: Bench) -> None:
    for number, (name, build) in enumerate(CONTRACTS.items()):
        folder = bench.scratch / str(number)
        for root, length in ((folder / "base", 8), (folder, 5)):
            content = build({"type": "string", "maxLength": length})
            file = "x.yaml" if isinstance(content, str) else "x.json"
            for part in ("schemas", "registry"):
                (root / part).mkdir(parents=True)
            (root / "schemas" / file).write_text(content if isinstance(content, str) else json.dumps(content))
            (root / "registry/index.yaml").write_text(INDEX)
        bench.note(
            name, "; ".join(f"{key} {attempt(line.format(file=file), folder)}" for key, line in COMMANDS.items())
        )
