import assert from "node:assert/strict";
import { test } from "node:test";
import { withoutIcons, withoutLinks } from "../../extension/views/plainText";

test("icon syntax is escaped, and nothing else", () => {
  assert.equal(withoutIcons("/$(bug)/$(sync~spin)"), "/\\$(bug)/\\$(sync~spin)");
  assert.equal(withoutIcons("$(a b) costs $5"), "$(a b) costs $5");
});

test("a link is broken without changing how it reads", () => {
  const link = "[click](command:workbench.action.quit)";
  assert.doesNotMatch(withoutLinks(link), /\]\(/);
  assert.equal(withoutLinks(link).replaceAll("\u200b", ""), link);
});
