import pytest

from ai_lsp.languages.python.distributions import absent_distribution
from ai_lsp.languages.typescript.evidence import absent_packages
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.settings.schema import Settings
from ai_lsp.system.programs import Programs
from tests.support.projects import write_files


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": '[project.optional-dependencies]\nall = ["python-dateutil[tz]>=2"]'},
        {"pyproject.toml": '[dependency-groups]\ndev = ["python_dateutil", {include-group = "a"}]'},
        {"pyproject.toml": '[tool.poetry.dependencies]\npython-dateutil = {version = "2"}'},
        {"Pipfile": '[packages]\npython-dateutil = "*"'},
        {"requirements.txt": "\ufeff-r base.txt\r\nPython-Dateutil\r\n"},
        {"requirements-dev.txt": "python-dateutil==2  # Dates.\n".encode("utf-16")},
        {"requirements/base.in": "python-dateutil ~= 2", "pyproject.toml": "[broken"},
        {"setup.py": "setup(install_requires=['python-dateutil>=2'])"},
        {"setup.cfg": "[options]\ninstall_requires =\n    python-dateutil\n"},
        {"environment.yml": "dependencies:\n  - python-dateutil=2\n"},
    ],
)
def test_every_way_of_declaring_a_distribution(tmp_path, files):
    project = Project(write_files(tmp_path, files), "ty")
    assert absent_distribution("dateutil.parser", project) == "python-dateutil"
    assert absent_distribution("left_pad", project) is None


def test_a_word_elsewhere_in_the_manifest_declares_nothing(tmp_path):
    write_files(tmp_path, {"pyproject.toml": '[project]\nname = "shop"\nkeywords = ["numpy"]'})
    assert absent_distribution("numpy", Project(tmp_path, "ty")) is None


def test_node_packages_may_be_hoisted(tmp_path):
    files = {
        ".git/HEAD": "",
        "package.json": '{"devDependencies": {"vitest": "3"}}',
        "node_modules/@shop/ui/index.js": "",
        "web/package.json": '{"dependencies": {"@shop/ui": "1", "zod": "4"}}',
    }
    project_files = ProjectFiles(write_files(tmp_path, files), Settings(), Programs())
    assert absent_packages(tmp_path / "web/a.ts", project_files) == {"vitest", "zod"}
