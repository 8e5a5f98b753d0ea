"""Run the benchmarks, and print a Markdown table for each."""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench

names = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef run(bench" in path.read_text("utf-8"))
parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(names)}")
parser.add_argument("--cases", type=Path, help="a folder with schemas.jsonl, pairs_real.jsonl and replies.jsonl")
parser.add_argument("--quick", action="store_true", help="leave out the ten-times inputs")
arguments = parser.parse_args()

for name in arguments.names or names:
    print(f"\n### {name}\n\n| Work | Stipule | Peak memory | Peers (their time over ours) |\n| --- | --: | --: | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        cases = arguments.cases and arguments.cases.resolve()
        import_module(f"benchmarks.{name}").run(Bench(Path(scratch), cases, arguments.quick))
