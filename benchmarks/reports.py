"""Rendering findings, and building the catalog, types and imports of a large registry."""

import json
from functools import partial

from benchmarks.harness import STIPULE
from stipule.cli.output import FORMATS, Output
from stipule.findings import Finding, Severity, Span
from stipule.report.model import Report

TARGETS = ("openai", "anthropic", "gemini")


def report(count):
    findings = [
        Finding(
            rule="constraint-changed",
            severity=list(Severity)[number % 3],
            message=f"`field_{number}` can now be longer than readers of the old schema accept",
            contract=f"c{number // 10}_v1",
            target=TARGETS[number % 2],
            pointer=f"/properties/field_{number}",
            span=Span(f"schemas/c{number // 10}_v1.yaml", 9, 5, 9, 18, "    maxLength: 40"),
            help="make the change in a new version",
            details={"witness": {f"field_{number}": "x" * 40}},
        )
        for number in range(count)
    ]
    return Report(command="check", findings=findings, checked={each.contract: TARGETS for each in findings})


def tool(number):
    field = {"type": "string", "maxLength": 40, "description": "One of its fields."}
    parameters = {"type": "object", "properties": {f"field_{number}_{each}": field for each in range(10)}}
    return {"type": "function", "name": f"tool_{number}", "description": "A tool.", "parameters": parameters}


def run(bench):
    for count in (1_000,) if bench.quick else (1_000, 10_000):
        findings = report(count)
        for name in FORMATS:
            if name != "full":
                bench.calls(f"Render {count:,} findings as {name}", partial(Output().render, findings, name))
    for count in (100,) if bench.quick else (100, 1_000):
        root = bench.scratch / f"registry-{count}"
        (root / "registry").mkdir(parents=True)
        (root / "registry/index.yaml").write_text(json.dumps({"version": 1, "targets": TARGETS, "send": "compiled"}))
        (root / "tools.json").write_text(json.dumps(list(map(tool, range(count)))))
        for command in ("import tools.json", "import --check", "catalog --output site", "types"):
            bench.commands(f"`{command}`, {count:,} contracts", [STIPULE, *command.split()], cwd=root, rounds=1)
