"""The user's own copies of the notebooks."""

import hashlib
import json
from pathlib import Path

from clinrep.locations import NOTEBOOKS

LEDGER = ".clinrep.json"  # the checksum of each copy as it was handed over


def copy_notebooks(folder: Path) -> list[str]:
    """Copy or update the notebooks, and return the names of those kept because the user changed them."""
    folder.mkdir(parents=True, exist_ok=True)
    ledger = folder / LEDGER
    handed_over = json.loads(ledger.read_bytes()) if ledger.exists() else {}
    kept = []
    for source in sorted(NOTEBOOKS.glob("*.ipynb")):
        copy = folder / source.name
        if copy.exists() and _checksum(copy) not in (handed_over.get(source.name), _checksum(source)):
            kept.append(source.name)
            continue
        copy.write_bytes(source.read_bytes())
        handed_over[source.name] = _checksum(source)
    ledger.write_text(json.dumps(handed_over, indent=1), encoding="utf-8")
    return kept


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
