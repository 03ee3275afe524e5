"""Times Gridlab beside other libraries, and prints a Markdown table for each section.

    uv run --group peers python tests/benchmarks/run.py [section ...] [--quick] [--maps FOLDER]

A section is a module of this folder with a function `run(options)`.
"""

import argparse
import importlib
import os
import platform
import time
from pathlib import Path

SECTIONS = (
    *("solving", "sweeping", "painting", "evaluating", "scanning", "memory"),
    *("first_use", "learning", "defaults", "agents", "comparing", "drawing", "window", "features"),
)
ONLY_IF_NAMED = ("soak",)


def main():
    names = ", ".join(SECTIONS + ONLY_IF_NAMED)
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="section", help=names)
    parser.add_argument("--quick", action="store_true", help="fewer and smaller worlds")
    parser.add_argument("--maps", type=Path, help="a folder of Moving AI .map files to add")
    parser.add_argument("--seed", type=int, default=0, help="draws other worlds")
    options = parser.parse_args()
    for name in set(options.sections) - {*SECTIONS, *ONLY_IF_NAMED}:
        parser.error(f"there is no section {name!r}; choose from {names}")
    if options.maps and not any(options.maps.glob("*.map")):
        parser.error(f"there are no .map files in {options.maps}")
    # The peers' linear algebra should pick the best code for this processor.
    for setting in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(setting, None)
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in options.sections or SECTIONS:
        began = time.perf_counter()
        print(f"\n## {name.capitalize()}\n", flush=True)
        importlib.import_module(name).run(options)
        print(f"\n({time.perf_counter() - began:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
