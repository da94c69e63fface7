import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const read = (path: string) => readFileSync(path, "utf8");
const manifest = JSON.parse(read("package.json"));

test("the extension and the backend have one version", () => {
  assert.ok(read("python/ai_lsp/__init__.py").includes(`__version__ = "${manifest.version}"`));
});

test("the code is typed against the oldest editor that the manifest admits", () => {
  assert.equal(`^${manifest.devDependencies["@types/vscode"]}`, manifest.engines.vscode);
});

test("the manual names every command", () => {
  const manual = read("docs/editor.md");
  for (const { title } of manifest.contributes.commands) assert.ok(manual.includes(title), title);
});
