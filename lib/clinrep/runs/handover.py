"""Writing files into a folder that is also the user's."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from clinrep.errors import refuse

LEDGER = ".clinrep.json"  # the checksum of each file as it was handed over


def hand_over(files: Mapping[str, bytes], folder: Path, ledger_name: str = LEDGER) -> list[str]:
    """Write or update these files, and remove any handed over earlier that are no longer among them.

    A file that the user wrote or changed is never touched. Returns the names of those left as they were.
    """
    places = {parent for name in files for parent in (folder / name).parents}
    refuse(
        f"Cannot write in {place}: it is a file, not a folder. Move it, or choose another folder."
        for place in sorted(places)
        if place.exists() and not place.is_dir()
    )
    folder.mkdir(parents=True, exist_ok=True)
    ledger, kept = _read_ledger(folder / ledger_name), []
    try:
        for name in sorted({*files, *ledger}):
            path, content = folder / name, files.get(name)
            if _is_the_users(path, ledger.get(name), content):
                kept.append(name)
            elif content is None:
                path.unlink(missing_ok=True)
                del ledger[name]
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                ledger[name] = _checksum(content)
    finally:  # a file that is open in Word stops the work; those already written are still ours
        (folder / ledger_name).write_text(json.dumps(ledger, indent=1), encoding="utf-8")
    return kept


def _is_the_users(path: Path, handed_over: str | None, new: bytes | None) -> bool:
    if path.is_symlink() or path.is_dir():
        return True
    return path.exists() and (found := path.read_bytes()) != new and _checksum(found) != handed_over


def _read_ledger(path: Path) -> dict[str, str]:
    try:
        ledger = dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):  # without it, every file counts as the user's
        return {}
    return {name: ledger[name] for name in ledger if not Path(name).anchor and ".." not in Path(name).parts}


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
