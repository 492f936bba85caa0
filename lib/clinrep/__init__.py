"""Five clinical prediction papers, replicated and given a second opinion."""

import warnings
from importlib import import_module
from typing import Any

# Dependencies look for notebook widgets that no lesson uses, and would say so in red.
warnings.filterwarnings("ignore", "IProgress not found")

_HOMES = {
    "BivariateLogit": "clinrep.methods.bivariate",
    "read_table": "clinrep.cohorts.reading",
    "tabu_search": "clinrep.methods.tabu",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts without loading scikit-learn.
    if name not in _HOMES:
        raise AttributeError(f"module 'clinrep' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
