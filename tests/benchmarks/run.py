"""Time the kit beside its peers: `python tests/benchmarks/run.py [TOPIC...] [--scales 1 10] [--seed N]`.

Prints Markdown tables. Methods are timed in CPU seconds on one thread; commands by the clock.
"""

import argparse
import importlib
import os
import platform
import sys
from pathlib import Path

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
TOPICS = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


def lines(rows):
    """Give each row with its time as a multiple of clinrep's on the same job."""
    ours = {(row["job"], row["size"]): row["seconds"] for row in rows if row["tool"] == "clinrep"}
    for row in rows:
        reference = ours.get((row["job"], row["size"]))
        ratio = f"{row['seconds'] / reference:.1f}×" if reference and row["tool"] != "clinrep" else ""
        yield "| {job} | {size} | {tool} | {seconds:.3g} | {ratio} | {quality} |".format(**row, ratio=ratio)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(TOPICS)}; all by default")
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 10])
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    machine = f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    print(f"{machine}, seed {options.seed}")
    for topic in options.topics or TOPICS:
        print(f"\n### {topic}\n\n| Job | Size | Tool | Seconds | Ratio | Answer |\n" + "|---" * 6 + "|")
        for scale in options.scales:
            rows = list(importlib.import_module(f"bench_{topic}").rows(scale, options.seed))
            sys.stdout.writelines(f"{line}\n" for line in lines(rows))
            sys.stdout.flush()


if __name__ == "__main__":
    main()
