import os

from hypothesis import settings

from tests.support.caches import HOME

os.environ["AI_LSP_HOME"] = str(HOME)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
