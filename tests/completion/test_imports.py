"""Where a new import goes. In each case, what is added stands between « and »."""

import re

import pytest

from ai_lsp.completion.imports import place_import

PYTHON = {
    "import math": [
        "«import math\n»x = 1\nimport late\n",
        "«import math\n»# About x.\nx = 1\n",
        "#!/usr/bin/env python\n«import math\n»x = 1\n",
        "# Licence.\n«import math\n»\nx = 1\n",
        '"""Docs.\n\nMore."""\nfrom __future__ import annotations\n«\nimport math\n»\nx = 1\n',
        "import json\n«import math\n»import os\nfrom abc import ABC\n\nimport numpy\n",
        "«import math\n»from math import pi\n\nfrom . import b\n",
        '"""Docs."""\n«import math\n\n»import numpy\n\nimport money\n',
        "# pylint: disable-next=unused-import\nimport os\n«import math\n»",
        "import json  # noqa\n«import math\n»\n# x\n\nx = 1\n",
        "%%time\n«import math\n»",
        "\n%pip install tea\n!ls\nimport json\n«import math\n»x = 1\n",
    ],
    "import pandas as pd": [
        "import os\n\nimport numpy\n«import pandas as pd\n»\nimport money\n",
        "import os\n«\nimport pandas as pd\n»\nimport money\n",
    ],
    "from money import cents": [
        "import os\n\nimport numpy\n«\nfrom money import cents\n»\nfrom . import b\n",
        "from money import «cents, »euros\n",
        "from money import add«, cents»  # 😀\n",
        "from money import (add, «cents, »euros as e)\n",
        "from money import (\n    add,  # noqa«\n    cents,»\n)\n",
        "from money import (\n    add,\n    «cents,\n    »euros,\n)\n",
        "from money import (\n    add«,\n    cents»\n)\n",
        "from money import *\n«from money import cents\n»",
        "import money\n«from money import cents\n»",
    ],
}
SCRIPT = {
    'import { cents } from "./money";': [
        '"use client";\n«import { cents } from "./money";\n»export const x = 1;\n',
        'import {\n  a,\n} from "a";\n«import { cents } from "./money";\n»/** Docs. */\nlet x;\n',
        "import { add«, cents» } from './money.js'\n",
        'import {\n  add,«\n  cents,»\n} from "./money";\n',
        'import Money«, { cents }» from "./money";\n',
        'import Money, { «cents, »euros } from "./money";\n',
        'import * as money from "./money";\n«import { cents } from "./money";\n»',
        'import type { Cent } from "./money";\n«import { cents } from "./money";\n»',
    ],
    'import { z } from "zod";': [
        'import a from "a";\n«import { z } from "zod";\n»\nimport b from "./b";\n',
        'import "zone";\n«import { z } from "zod";\n»import b from "@/b";\nimport "./c.css";\n',
    ],
    'const { join } = require("path");': [
        'const { basename«, join» } = require("node:path");\n',
        'const { sep } = require("path").posix;\n«const { join } = require("path");\n»a();\n',
    ],
}


@pytest.mark.parametrize(
    ("language", "statement", "marked"),
    [
        (language, statement, marked)
        for language, cases in (("python", PYTHON), ("typescript", SCRIPT))
        for statement in cases
        for marked in cases[statement]
    ],
)
def test_an_import_joins_its_module_or_its_group(tmp_path, language, statement, marked):
    (tmp_path / "money.py").touch()
    above = re.sub("«[^»]*»", "", marked)

    offset, text = place_import(statement, above, language, tmp_path / "main")

    assert f"{above[:offset]}«{text}»{above[offset:]}" == marked
