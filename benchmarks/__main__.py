"""Measure irseg beside its peers, and print each figure beside its target."""

import argparse
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from benchmarks import suites
from benchmarks.report import describe_machine, print_findings
from irseg import IrsegError


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR", help="see docs/benchmarks.md")
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"{', '.join(names)} (default: all)"
    )
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    if unknown := set(options.suites) - set(names):
        parser.error(f"no suite is called {min(unknown)}; choose from {', '.join(names)}")
    try:
        chosen = [import_module(f"{suites.__name__}.{name}") for name in options.suites or names]
    except ModuleNotFoundError as error:
        parser.error(f'{error}; install the peers with pip install ".[bench]"')
    print(describe_machine())
    try:
        for suite in chosen:
            print(f"\n{suite.__doc__}\n", flush=True)
            print_findings(list(suite.run(options.data)))
    except IrsegError as error:
        print(f"benchmarks: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
