from contextlib import asynccontextmanager

import pytest

from ai_lsp.languages.installation import install_checkers
from tests.support.lsp_client import editor
from tests.support.model_service import ModelService
from tests.support.projects import python_project, typescript_project
from tests.support.systems import CAN_LINK


@pytest.fixture
async def scripted_editor(tmp_path):
    """Opens an editor on a project, with a model that gives the replies it is handed."""
    await install_checkers()
    root = typescript_project(python_project(tmp_path / "real project"))
    if CAN_LINK:  # Through a link, as everything below /var is on macOS.
        (tmp_path / "my project").symlink_to(root)
        root = tmp_path / "my project"

    @asynccontextmanager
    async def start(replies, **settings):
        with ModelService(replies) as service:
            model = {"provider": "openai-compatible", "baseUrl": service.url, "model": "scripted"}
            async with editor(root, model | settings) as client:
                client.service, client.settings = service, model | settings
                yield client

    return start
