import pytest

from ai_lsp.languages.python.distributions import absent_distribution, declared_in
from ai_lsp.languages.typescript.evidence import absent_packages
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import saved
from ai_lsp.system.programs import Programs
from tests.support.projects import write_files


def absent(module, root):
    importer = root / "docs/conf.py"
    return absent_distribution(
        module, Project(root, "ty"), importer, root, lambda it: saved(it) or ""
    )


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
        {"docs/requirements.txt": "python-dateutil\n"},
        {"pyproject.toml": '[build-system]\nrequires = ["python-dateutil"]'},
        {"uv.lock": '[[package]]\nname = "python-dateutil"\n'},
    ],
)
def test_every_way_of_declaring_a_distribution(tmp_path, files):
    assert absent("dateutil.parser", write_files(tmp_path, files)) == "python-dateutil"
    assert absent("left_pad", tmp_path) is None


@pytest.mark.parametrize(
    ("distribution", "module", "other"),
    [
        ("python-telegram-bot", "telegram", "bot"),
        ("djangorestframework-simplejwt", "rest_framework_simplejwt", "simplejwt"),
        ("django-cors-headers", "corsheaders", "django_magic"),
        ("pydantic-core", "pydantic_core", "core"),
        ("GitPython", "git", "gitlab"),
    ],
)
def test_a_module_is_named_after_its_distribution(tmp_path, distribution, module, other):
    write_files(tmp_path, {"requirements.txt": distribution})
    assert (absent(module, tmp_path), absent(other, tmp_path)) == (distribution.lower(), None)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setup.py", "REQUIRES = ['leftpad']\nsetup(name='shop', keywords=['cart'])"),
        ("setup.cfg", "[options]\ninstall_requires = leftpad\n[flake8]\nignore =\n  E501\n"),
        ("environment.yml", "channels:\n- conda-forge\ndependencies:\n- pip:\n  - leftpad\n"),
        ("pyproject.toml", '[project]\nname = "shop"\ndependencies = ["shop[all]", "leftpad"]'),
    ],
)
def test_only_packages_are_declared(tmp_path, name, text):
    assert declared_in(tmp_path / name, text) == {"leftpad"}


def test_a_word_elsewhere_in_the_manifest_declares_nothing(tmp_path):
    write_files(tmp_path, {"pyproject.toml": '[project]\nname = "shop"\nkeywords = ["numpy"]'})
    assert absent("numpy", tmp_path) is None


def test_node_packages_may_be_hoisted(tmp_path):
    files = {
        ".git/HEAD": "",
        "package.json": '{"devDependencies": {"vitest": "3"}}',
        "node_modules/@shop/ui/index.js": "",
        "web/package.json": '{"dependencies": {"@shop/ui": "1", "zod": "4"}}',
    }
    project_files = ProjectFiles(write_files(tmp_path, files), Settings(), Programs())
    assert absent_packages(tmp_path / "web/a.ts", project_files, project_files.text) == {
        "vitest",
        "zod",
    }
