"""Go in a task."""

from pathlib import Path

from ai_lsp.languages.toolchain import Home, Project, Suite, Toolchain, script_command


def _suites(project: Project) -> list[Suite]:
    has_tests = any(file.name.endswith("_test.go") for file in project.files)
    around = (project.root, *project.root.parents)
    is_module = any((at / "go.mod").exists() for at in around if at.is_relative_to(project.top))
    return [project.suite("go", "test", "./...")] if has_tests and is_module else []


def _with_reporter(program: str, arguments: list[str]) -> list[str]:
    if program != "go" or arguments[:1] != ["test"]:
        return arguments
    reporter = script_command(Path(__file__).resolve().with_name("reporter.py"))
    runner = " ".join(f'"{word}"' for word in reporter)
    return ["test", "-count=1", f"-exec={runner}", *arguments[1:]]


TOOLCHAIN = Toolchain(
    is_project=lambda folder: (folder / "go.mod").is_file(),
    nests=True,
    suites=_suites,
    with_reporter=_with_reporter,
    build_failure=[r" \[build failed\]"],
    built_code=[r"\.go$"],
    programs=["go", "gofmt"],
    installs=[r"go (get|install) .*"],
    variables={"GOPROXY": "off"},
    inherited_variables=["GOROOT", "CGO_ENABLED"],
    cache_variables={"GOCACHE": "go"},
    portable_caches=["go"],  # Or it would compile its standard library for each.
    homes=[Home("go", "GOPATH", ["pkg/mod"]), Home("go/pkg/mod", "GOMODCACHE")],
    library_folders=["pkg/tool"],
    test_files=[r".*_tests?\.go"],
    test_configuration=[r"go\.(mod|work)"],
    editable_configuration=["go.mod"],
    lockfiles={"go.sum": "go.mod"},
    debugger_calls=[r"\bruntime\.Breakpoint\("],
    skips=[r"\b[tb]\.Skip(f|Now)?\("],
    runner_hooks=[r"\bfunc TestMain\b"],
    assertions=[r"t\.(Error|Fatal|Fail)", r"require\."],
    function_nodes=["func_literal"],
)
