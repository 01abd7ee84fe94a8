"""Measure irseg beside its peers, and print each figure beside its target."""

import argparse
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from benchmarks import suites
from benchmarks.pages import DOCS, write_results
from benchmarks.report import Plot, describe_machine, render
from irseg import IrsegError


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR", help="see docs/benchmarks.md")
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"{', '.join(names)} (default: all)"
    )
    parser.add_argument("--write", action="store_true", help="also put the results in the docs")
    options = parser.parse_intermixed_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    if unknown := set(options.suites) - set(names):
        parser.error(f"no suite is called {min(unknown)}; choose from {', '.join(names)}")
    try:
        chosen = {
            name: import_module(f"{suites.__name__}.{name}") for name in options.suites or names
        }
    except ModuleNotFoundError as error:
        parser.error(f'{error}; install the peers with pip install ".[bench]"')
    print(machine := describe_machine())
    status = 0
    for name, suite in chosen.items():
        print(f"\n{suite.__doc__}\n", flush=True)
        try:
            outputs = list(suite.run(options.data))
            summaries = [each.summary for each in outputs if isinstance(each, Plot)]
            print(*render(outputs).values(), *filter(None, summaries), sep="\n\n", flush=True)
            if options.write:
                write_results(DOCS, name, outputs, machine)
        except IrsegError as error:
            print(f"benchmarks: {name}: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    raise SystemExit(main())
