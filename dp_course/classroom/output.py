"""Write the folder of results atomically, and keep the one before."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from dp_course.files import Refused

RECORD = "dp-course-run.json"  # the ledger, which marks a folder as one of results


def backup_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.earlier")


@contextmanager
def staged(out: Path, source: Path | None, outdated: Collection[str]) -> Iterator[Path]:
    """Yield a folder beside `out`, with a copy of its work, which replaces it if all goes well.

    Every other file in `out` is carried over, unless it is written anew or is `outdated`.
    """
    is_results, earlier = (out / RECORD).exists(), backup_path(out)
    taken = out.exists() and (out.is_file() or any(out.iterdir())) and not is_results
    in_use = any(path.resolve().is_relative_to(out) for path in (source, Path.cwd()) if path)
    if in_use and is_results:
        raise Refused(f"{out} is to be replaced. Run this from outside it, on work outside it.")
    if taken or in_use or os.path.ismount(out):
        why = "holds other files" if taken else "is in use, so it cannot be replaced"
        raise Refused(f"{out} {why}. Give --out a new folder, such as {out / 'results'}.")
    if is_results and earlier.exists() and not (earlier / RECORD).exists():
        raise Refused(f"{earlier} is where the earlier results go. Rename what is there.")
    out.parent.mkdir(parents=True, exist_ok=True)
    began = [path.stat().st_ino for path in out.glob(RECORD)]
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=out.parent) as folder:
        (draft := Path(folder, "draft")).mkdir()
        if (out / "work").is_dir():
            shutil.copytree(out / "work", draft / "work")
        yield draft
        if began != [path.stat().st_ino for path in out.glob(RECORD)]:
            raise Refused(f"Another command changed {out} meanwhile. Run this one again.")
        for path in out.rglob("*"):
            name = path.relative_to(out).as_posix()
            if not (path.is_dir() or name in outdated or (draft / name).exists()):
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(path, draft / name, follow_symlinks=False)
        try:
            if is_results:
                if earlier.exists():
                    earlier.rename(Path(folder, "discarded"))
                out.rename(earlier)
            elif out.exists():
                out.rmdir()
            draft.rename(out)
        finally:
            if is_results and not out.exists():
                earlier.rename(out)
