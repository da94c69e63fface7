import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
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

test("nothing gets past those types to an API that is proposed or newer", () => {
  assert.equal(manifest.enabledApiProposals, undefined);
  for (const name of readdirSync("extension", { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(".ts")) continue;
    const escapes = /declare module|@ts-(ignore|expect-error|nocheck)|as (any|unknown|never)\b/;
    assert.doesNotMatch(read(`extension/${name}`), escapes, name);
  }
  const minor = (range: string) => Number(range.split(".")[1]);
  const library = JSON.parse(read("node_modules/vscode-languageclient/package.json"));
  assert.ok(minor(library.engines.vscode) <= minor(manifest.engines.vscode));
});
