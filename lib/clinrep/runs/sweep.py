"""Many runs of one notebook, on this machine or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

from clinrep.errors import InputError, RunFailed
from clinrep.locations import split_sheet
from clinrep.runs.execute import check_destination, put_in_place, run_notebook
from clinrep.runs.plan import Run, input_files, read_plan, read_tree
from clinrep.runs.summary import SUMMARY_FILES, write_summary

Tree = dict[str, bytes]
Luggage = dict[str, tuple[Tree, str | None]]  # by parameter: its files, and the sheet that it names


def run_sweep(file: Path, out: Path, scheduler: str | None = None) -> dict[str, str]:
    """Do each run that `out` does not hold yet, and summarise them all. Return the failures, by label."""
    runs, metric = read_plan(file)
    check_destination(out / "runs", overwrite=True)
    if not (out / "runs").exists() and any((out / name).exists() for name in SUMMARY_FILES):
        raise InputError(f"{out} holds files that a sweep would replace. Choose another --out.")
    waiting = [run for run in runs if not (out / "runs" / run.folder / "results.json").exists()]
    read_once, failures = cache(read_tree), {}

    def luggage(run: Run) -> Luggage:
        # A cluster's workers see none of this machine's files.
        files = input_files(run.parameters) if scheduler else {}
        located = {key: split_sheet(location) for key, location in files.items()}
        return {key: (read_once(path.resolve()), sheet) for key, (path, sheet) in located.items()}

    with _workers(scheduler):
        (out / "runs").mkdir(parents=True, exist_ok=True)
        jobs = (delayed(_perform)(run, luggage(run)) for run in waiting)
        finished = Parallel(return_as="generator_unordered", batch_size=1)(jobs)
        for run, result in tqdm(finished, "Runs", len(runs), initial=len(runs) - len(waiting), unit="run"):
            if isinstance(result, str):
                failures[run.folder] = result
                continue
            with TemporaryDirectory(prefix="clinrep-") as scratch:
                put_in_place(_write_tree(result, Path(scratch)), out / "runs" / run.folder)
    write_summary(out, runs, failures, metric)
    return {run.label: failures[run.folder] for run in runs if run.folder in failures}


@contextmanager
def _workers(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        # Each run has a kernel process of its own, so a thread is enough to watch it.
        with parallel_config("threading", n_jobs=-1):
            yield
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)
    except ImportError:
        raise InputError('--scheduler needs Dask. In the clone, run: pip install ".[cluster]"') from None
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from None
    with client:
        if not client.nthreads():
            raise InputError(f"The scheduler at {scheduler} has no workers. Start some with `dask worker`.")
        with parallel_config("dask", n_jobs=-1):
            yield


def _perform(run: Run, luggage: Luggage) -> tuple[Run, Tree | str]:
    """Return the run's output files, or why it failed."""
    with TemporaryDirectory(prefix="clinrep-") as scratch:
        unpacked = {}
        for key, (tree, sheet) in luggage.items():
            path = _write_tree(tree, Path(scratch) / key)
            unpacked[key] = f"{path}#{sheet}" if sheet else str(path)
        try:
            return run, read_tree(
                run_notebook(run.notebook, run.parameters | unpacked, Path(scratch) / "out")
            )
        except InputError as error:
            return run, str(error)
        except (RunFailed, RuntimeError, OSError) as error:  # a traceback's last line says what happened
            return run, str(error).strip().rpartition("\n")[2]


def _write_tree(tree: Tree, parent: Path) -> Path:
    """Undo `read_tree`, and return the file or folder that it was given."""
    for name, content in tree.items():
        (parent / name).parent.mkdir(parents=True, exist_ok=True)
        (parent / name).write_bytes(content)
    return parent / next(iter(tree)).partition("/")[0]
