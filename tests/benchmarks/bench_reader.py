"""Reading an export and VAERS: CPU seconds, and memory above that of the imports, each in a new process.

pandas is a floor rather than a rival: it checks nothing, and reads the ID 007 as 7 and "None" as a gap.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from clinrep.lesson.example import simulate_export
from clinrep.locations import download_folder

MEASURE = """
import resource, sys, time
import bs4  # the reader imports it on first use
import pandas as pd
from clinrep.tables.own import read_cohort
from clinrep.tables.reading import read_table
from clinrep.papers.gbs.vaers import read_vaers

def peak():
    # On Linux, getrusage starts from the parent's peak.
    if sys.platform == "linux":
        return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6

path, before, began = sys.argv[1], peak(), time.process_time()
{call}
print(time.process_time() - began, peak() - before)
"""
JOBS = [
    ("Read a CSV export", "clinrep", "read_table(path)"),
    ("Read a CSV export", "pandas", "pd.read_csv(path)"),
    ("Read it, and screen every column", "clinrep", "read_cohort(path, None, outcome='readmitted')"),
]


def wide_export(patients, seed):
    table, rng = simulate_export(patients, seed), np.random.default_rng(seed + 1)
    tests = {
        f"lab_{number}": rng.lognormal(2, 0.5, patients).round(2) for number in range(50 - table.shape[1])
    }
    return table.assign(**tests)


def awkward_exports(patients, seed):
    """Yield the tables that gain least from examining each distinct value once."""
    rng = np.random.default_rng(seed)
    first, last = (
        pd.Series(rng.choice(list("aeioubdklmnrst"), (patients, 7)).view("U7")[:, 0]) for _ in "12"
    )
    text = {
        "name": last.str.title() + ", " + first.str.title(),
        "note": 'Said "fine" to ' + first + ",\nthen left",
    }
    yield "names and quoted text", wide_export(patients, seed).iloc[:, :48].assign(**text)
    yield "17-digit numbers", pd.DataFrame(rng.normal(size=(patients, 50))).add_prefix("x")


def rows(scale, seed):
    if sys.platform == "win32":  # it has no `resource` module
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.csv")
        wide_export(20_000 * scale, seed).to_csv(path, index=False)
        size = f"{20_000 * scale:,} × 50"
        jobs = [(*job, size, path) for job in JOBS]
        for kind, table in awkward_exports(20_000 * scale, seed):
            table.to_csv(path := Path(folder, f"{kind}.csv"), index=False)
            jobs += [(f"Read {kind}", tool, call, size, path) for _, tool, call in JOBS[:2]]
        if (vaers := download_folder() / "vaers").is_dir():
            last, reports = (1991, "two years") if scale == 1 else (2006, "17 years")
            call = f"from pathlib import Path; read_vaers([Path({str(vaers)!r})], range(1990, {last + 1}))"
            jobs.append(("Read VAERS", "clinrep", call, reports, vaers))
        for job, tool, call, size, path in jobs:
            command = [sys.executable, "-c", MEASURE.format(call=call), path]
            seconds, megabytes = map(float, subprocess.check_output(command, text=True).split())
            yield {
                "job": job,
                "size": size,
                "tool": tool,
                "seconds": seconds,
                "quality": f"{megabytes:.0f} MB",
            }
