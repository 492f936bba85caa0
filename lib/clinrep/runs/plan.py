"""A sweep file, read into the runs that it asks for."""

import hashlib
import json
import math
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from clinrep.errors import InputError, refuse, suggest
from clinrep.lesson.labels import MEASURES
from clinrep.lesson.parameters import check, declared, notebook_path, read_settings
from clinrep.runs.execute import Job, input_files, read_files

MOST_RUNS = 100_000
METRICS = (*MEASURES, "threshold")  # gbs records its cut-off too


class SweepFile(BaseModel):
    notebook: str
    parameters: dict[str, object] = {}  # shared by every run
    runs: Annotated[list[dict[str, Any]], Field(min_length=1)] = [{}]  # each may have a `label`
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}  # crossed with each other and `runs`
    metric: str | None = None  # the one to plot


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run(Job):
    varied: dict[str, object]  # the parameters that the sweep changes, as this run has them
    folder: str  # ends in a digest of all that decides the result, so a changed run is never taken as done


def read_plan(path: Path) -> tuple[list[Run], str | None]:
    """Return the runs, all checked, and the metric to plot."""
    sweep = _read_sweep_file(path)
    size = len(sweep.runs) * math.prod(map(len, sweep.grid.values()))
    if size > MOST_RUNS:
        raise InputError(f"{path} asks for {size:,} runs. The limit is {MOST_RUNS:,}.")
    listed = {key: None for entry in sweep.runs for key in entry if key != "label"}
    refuse(f"`{key}` is in both `grid` and `runs`. Keep it in one." for key in listed if key in sweep.grid)
    digest_of = cache(_digest)
    lesson = [version("clinrep"), digest_of(notebook_path(sweep.notebook))]
    runs: dict[str, Run] = {}
    problems: dict[str, None] = {}  # in order, and each once
    for entry, *values in product(sweep.runs, *sweep.grid.values()):
        crossed = dict(zip(sweep.grid, values, strict=True))
        given = sweep.parameters | entry | crossed
        name = str(given.pop("label", ""))
        try:
            settings = check(sweep.notebook, {"n_jobs": 1} | given)
        except InputError as error:
            problems[str(error)] = None
            continue
        varied = {key: settings[key] for key in [*listed, *sweep.grid]}
        described = [f"{key} {varied[key]}" for key in (crossed if name else varied)]
        label = ", ".join(filter(None, [name, *described])) or sweep.notebook
        files = [digest_of(file) for file in input_files(settings).values()]
        deciding = [label, lesson, files, settings | {"n_jobs": 1}]
        digest = hashlib.sha256(json.dumps(deciding).encode()).hexdigest()[:10]
        folder = f"{re.sub(r'[^A-Za-z0-9]+', '-', label)[:40].strip('-')}-{digest}".lstrip("-")
        if folder in runs:
            problems[f"The run {label!r} is listed twice."] = None
        parameters = {key: settings[key] for key in ["n_jobs", *given]}
        runs[folder] = Run(sweep.notebook, parameters, label, varied=varied, folder=folder)
    refuse(problems)
    return list(runs.values()), sweep.metric


def _read_sweep_file(path: Path) -> SweepFile:
    content, known = read_settings(path), SweepFile.model_fields
    refuse(
        f"A sweep file has no `{key}`.{suggest(str(key), known)} It takes {', '.join(known)}."
        for key in content
        if key not in known
    )
    try:
        sweep = SweepFile.model_validate(content)
    except ValidationError as error:
        reasons = (f"`{'.'.join(map(str, each['loc']))}`: {each['msg'].lower()}" for each in error.errors())
        raise InputError(f"In {path}, {'; '.join(reasons)}.") from None
    if "output_dir" not in declared(sweep.notebook):
        raise InputError(f"{sweep.notebook} records no results, so it cannot be swept.")
    if sweep.metric and sweep.metric not in METRICS:
        hint = suggest(sweep.metric, METRICS) or f" Choose from {', '.join(METRICS)}."
        raise InputError(f"There is no metric {sweep.metric!r}.{hint}")
    return sweep


def _digest(path: Path) -> list[str]:
    return [hashlib.sha256(content).hexdigest() for content in read_files(path).values()]
