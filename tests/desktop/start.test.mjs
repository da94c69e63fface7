/** The packaged extension in the desktop editor that is installed here, with a profile of its own. */

import assert from "node:assert/strict";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { findEditor } from "../../scripts/steps/editors.mjs";
import { ROOT, run } from "../../scripts/steps/run.mjs";
import { venvProgram } from "../../scripts/steps/setup.mjs";
import { THIS_TARGET, vsixPath } from "../../scripts/steps/vsix.mjs";
import { ModelService } from "../editor/harness/modelService.mjs";
import { until } from "../editor/harness/until.mjs";

const FILES = {
  "first.py": "import math\n\nroot = math",
  "second.ts": 'const word = "tea";\nexport const loud = word',
};
const REPLIES = { "root = math": ".sqrt(2)", "loud = word": ".toUpperCase();" };
const SECONDS = 800;

test("it starts, and shows checked ghost text for Python and TypeScript", async (t) => {
  const editor = findEditor();
  assert.ok(editor, "Install VS Code, Cursor or VSCodium first.");
  const root = mkdtempSync(join(tmpdir(), "ai-lsp-"));
  const [data, project] = [join(root, "data"), join(root, "José's shop")];
  t.after(() => {
    const logs = join(data, "logs");
    if (existsSync(logs)) cpSync(logs, join(ROOT, "dist/desktop-logs"), { recursive: true });
    rmSync(root, { recursive: true, force: true, maxRetries: 20, retryDelay: 500 });
  });

  for (const folder of [project, join(data, "User")]) mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(project, name), text);
  const settings = {
    ...(await new ModelService(REPLIES).start()),
    "aiLsp.checkerTimeout": 90,
    "chat.disableAIFeatures": true,
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
  };
  writeFileSync(join(data, "User/settings.json"), JSON.stringify(settings));

  const env = { AI_LSP_HOME: join(root, "home folder") };
  const profile = ["--user-data-dir", data, "--extensions-dir", join(root, "extensions")];
  const driver = `--extensionDevelopmentPath=${join(ROOT, "tests/desktop/driver")}`;
  run(venvProgram("ai-lsp"), ["setup", "--no-model"], { env });
  run(editor, [...profile, "--install-extension", vsixPath(THIS_TARGET)], { env });
  run(editor, [...profile, driver, "--disable-workspace-trust", project], { env });

  const result = join(project, "result.json");
  await until("the editor to finish", () => existsSync(result), SECONDS);
  assert.deepEqual(JSON.parse(readFileSync(result, "utf8")), {
    "first.py": `${FILES["first.py"]}.sqrt(2)`,
    "second.ts": `${FILES["second.ts"]}.toUpperCase();`,
  });
});
