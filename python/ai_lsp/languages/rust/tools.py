"""Where the user's Rust toolchain is, and how it is kept offline and out of the workspace."""

from functools import lru_cache
from pathlib import Path

from ai_lsp.lsp.discovery import Tool, expand, moment, output_of, path_with
from ai_lsp.lsp.install import NotInstalledError
from ai_lsp.system.folders import data_folder, name_for
from ai_lsp.system.platforms import link
from ai_lsp.system.programs import Programs

_CARGO_FOLDERS = ("$CARGO_HOME/bin", "~/.cargo/bin")
_TOOLCHAINS = tuple(
    f"{home}/toolchains/{name}"
    for home in ("$RUSTUP_HOME", "~/.rustup")
    for name in ("stable*", "*")
)
_EDITORS = ("vscode", "cursor", "windsurf")
_LIBRARY = "lib/rustlib/src/rust/library"

CARGO = Tool("cargo", "Install Rust from rustup.rs.", _CARGO_FOLDERS)
RUST_ANALYZER = Tool(
    "rust-analyzer",
    "Run `rustup component add rust-analyzer rust-src`.",
    (
        *_CARGO_FOLDERS,
        *(f"{toolchain}/bin" for toolchain in _TOOLCHAINS),
        *(f"~/.{editor}*/extensions/rust-lang.rust-analyzer-*/server" for editor in _EDITORS),
    ),
    manager="rustup",
    # Before 1.84, or its own 0.3.2200, it cannot be asked for diagnostics.
    too_old=("--version", r" 1\.([1-7]\d|8[0-3])\.| 0\.3\.(1\d|2[01])\d\d\b"),
)


def build_folder(root: Path) -> Path:
    """Where rust-analyzer builds. It lasts as long as the kept copies beside it do."""
    folder = data_folder() / "copies" / f"rust-analyzer-{name_for(root)}"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    folder.touch()
    return folder


def environment(builds: Path, programs: Programs) -> dict[str, str]:
    return {
        "PATH": path_with(programs, CARGO.find(programs)),
        "CARGO_TARGET_DIR": str(builds),
        "CARGO_BUILD_BUILD_DIR": str(builds),
        "CARGO_NET_OFFLINE": "true",
        "RUSTUP_AUTO_INSTALL": "0",
    }


def any_library(programs: Programs) -> Path:
    """The standard library's source in some toolchain. Without it, rust-analyzer knows little."""
    if found := _library(CARGO.find(programs), moment()):
        return found
    raise NotInstalledError(
        "The source of Rust's standard library was not found. Run `rustup component add rust-src`."
    )


async def standard_library(root: Path, builds: Path, programs: Programs) -> Path:
    """A folder of links to the standard library's crates, in the project's version if possible.

    It lacks their Cargo.toml. Given that, rust-analyzer would need their dependencies from the
    network, and misreads the library without them.
    """
    sysroot = await output_of(["rustc", "--print", "sysroot"], root, environment(builds, programs))
    source = Path(sysroot.strip(), _LIBRARY)
    source = source if source.is_dir() else any_library(programs)
    links = builds / f"library-{name_for(source)}"
    for crate in filter(Path.is_dir, source.iterdir()):
        link(links / crate.name, crate)
    return links


@lru_cache(maxsize=4)
def _library(cargo: Path, moment: object) -> Path | None:
    patterns = (f"{sysroot}/{_LIBRARY}" for sysroot in (cargo.resolve().parents[1], *_TOOLCHAINS))
    return next(expand(["$RUST_SRC_PATH", *patterns]), None)
