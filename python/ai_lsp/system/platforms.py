"""What differs between Linux, macOS and Windows: names, places, and how to tie a child to us."""

import contextlib
import os
import shutil
import signal
import stat
import sys
from pathlib import Path
from typing import Any

# The folder of a virtual environment's programs, and the ending of a program's name.
SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"
EXE = ".exe" if sys.platform == "win32" else ""
IGNORES_CASE = sys.platform in ("win32", "darwin")  # In file names, as these systems come.


def user_folder(xdg_variable: str, xdg_default: str) -> Path:
    """Where programs keep a user's files. Only Linux has a place for each kind."""
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    return Path(os.environ.get(xdg_variable) or Path.home() / xdg_default)


def is_namesake(program: Path) -> bool:
    """Whether it shares only its name with a Unix tool. Windows' own `find` searches text."""
    system = Path(os.environ.get("SYSTEMROOT", "C:/Windows"))
    return sys.platform == "win32" and program.stem.lower() == "find" and system in program.parents


def link(place: Path, target: Path, *, to_folder: bool = False) -> None:
    """Makes `place` lead to `target`, unless it is taken. `to_folder` is for one still to come.

    Windows keeps symbolic links for administrators, so there it is a junction or a copy.
    """
    if os.path.lexists(place):
        return
    place.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform != "win32":
        place.symlink_to(target)
    elif to_folder or target.is_dir():
        import _winapi

        target.mkdir(parents=True, exist_ok=True)
        _winapi.CreateJunction(str(target), str(place))
    elif target.exists():
        shutil.copyfile(target, place)


def is_folder(path: Path | os.DirEntry[str]) -> bool:
    """Whether it is a real folder: neither a link nor a junction."""
    try:
        found = path.stat(follow_symlinks=False)
    except OSError:
        return False
    if sys.platform == "win32" and found.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return False
    return stat.S_ISDIR(found.st_mode)


def exists_in_other_case(path: Path) -> bool:
    """Whether `cart.ts` opens a file that is really called `Cart.ts`, as on macOS and Windows."""
    try:
        if not (path.exists() and path.with_name(path.name.swapcase()).exists()):
            return False
        names = os.listdir(path.parent)  # noqa: PTH208 - on Windows, paths compare without case.
    except (OSError, ValueError):
        return False
    return path.name not in names and path.name.lower() in map(str.lower, names)


def only_changes_case(source: Path | None, target: Path) -> bool:
    """Whether the name that a file moves to is taken already, but only by that file itself."""
    if source is None or source.parent != target.parent or source.name == target.name:
        return False
    return source.name.lower() == target.name.lower() and any(
        map(exists_in_other_case, (source, target))
    )


def ignore_programs_in_current_folder() -> None:
    """Keeps Windows from preferring a workspace's own git.exe to the one on the PATH."""
    if sys.platform == "win32":
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


if sys.platform == "win32":
    _CREATE_SUSPENDED = 0x4
    _PROCESS_SET_QUOTA_AND_TERMINATE = 0x101
    _EXTENDED_LIMIT_INFORMATION = 9
    _KILL_ON_JOB_CLOSE = 0x2000
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION on a 64-bit system, of which only the flags are set.
    _LIMITS = "16xI124x"
    _jobs: dict[int, int] = {}

    def group_options(*, dies_with_us: bool) -> dict[str, Any]:
        """The child waits for `start_group`, so that it can start nothing outside its job."""
        return {"creationflags": _CREATE_SUSPENDED}

    def start_group(pid: int) -> None:
        """Puts a child into a Job Object, whose processes end when our handle to it closes.

        Where Windows refuses that, the child still runs.
        """
        import ctypes
        import struct

        import psutil

        kernel, limits = ctypes.windll.kernel32, struct.pack(_LIMITS, _KILL_ON_JOB_CLOSE)
        job = _jobs[pid] = kernel.CreateJobObjectW(None, None)
        kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, limits, len(limits))
        child = kernel.OpenProcess(_PROCESS_SET_QUOTA_AND_TERMINATE, False, pid)
        kernel.AssignProcessToJobObject(job, child)
        kernel.CloseHandle(child)
        psutil.Process(pid).resume()

    def kill_group(pid: int) -> None:
        import ctypes

        if job := _jobs.pop(pid, None):
            ctypes.windll.kernel32.CloseHandle(job)

else:
    _PR_SET_PDEATHSIG = 1

    def group_options(*, dies_with_us: bool) -> dict[str, Any]:
        """Options for starting a child in a group of its own. macOS cannot end it when we die."""
        if sys.platform != "linux" or not dies_with_us:
            return {"start_new_session": True}
        import ctypes

        prctl = ctypes.CDLL(None).prctl
        return {
            "start_new_session": True,
            "preexec_fn": lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
        }

    def start_group(pid: int) -> None:
        """Follows each start with `group_options`. Only Windows has anything left to do."""

    def kill_group(pid: int) -> None:
        """Reaches orphans too, which are no longer among the child's children."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
