"""Where the kit's own files and the user's downloads live."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries both folders inside the package; a checkout keeps them at its top.
_HOME = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent.parent
NOTEBOOKS = _HOME / "notebooks"
DATA = _HOME / "data"


def download_folder() -> Path:
    """Return CLINREP_DATA, or else `clinrep-data` in the user's home folder."""
    return Path(os.environ.get("CLINREP_DATA") or "~/clinrep-data").expanduser().resolve()


def split_sheet(location: str | Path) -> tuple[Path, str | None]:
    """Split `book.xlsx#Visits` into the file and its sheet. Any other path has no sheet."""
    path = Path(location).expanduser()
    if path.exists() or "#" not in path.name[1:]:
        return path, None
    name, sheet = path.name.rsplit("#", 1)
    return path.with_name(name), sheet
