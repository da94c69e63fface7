/** The two things that `npm start` shows. Both come from the real model and the real checker. */

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { heading, ROOT, run, StepError, withScratchFolder } from "./run.mjs";
import { venvProgram } from "./setup.mjs";

const TYPED = "        return sum(item.price * ";
const INVENTED = "item.discounted_quantity() for item in self.items)";

export function showSuggestion() {
  const before = sampleUpToCursor();
  const lines = before.split("\n");
  heading("The model finishes this line of sample/cart.py, and the checker reads the result");
  console.log(`${lines.slice(-2).join("\n")}█\n`);
  withScratchFolder((folder) => {
    cpSync(join(ROOT, "sample"), folder, { recursive: true });
    writeFileSync(join(folder, "cart.py"), `${before}\n`);
    const cursor = `cart.py:${lines.length}:${TYPED.length + 1}`;
    // Status 1 is a HOLD, which is a real answer too.
    run(venvProgram("ai-lsp"), ["complete", cursor], { cwd: folder, allow: [0, 1] });
  });
}

export function showHold() {
  heading("Had the model invented a method, it would never have been shown");
  console.log(`${TYPED}${INVENTED}\n`);
  const row = {
    id: "invented",
    language: "python",
    before: sampleUpToCursor(),
    after: "\n",
    model: INVENTED,
  };
  withScratchFolder((folder) => {
    writeFileSync(join(folder, "cases.jsonl"), JSON.stringify(row));
    const output = run(venvProgram("ai-lsp"), ["replay", "cases.jsonl"], {
      cwd: folder,
      capture: true,
    });
    const { verdict, reason } = JSON.parse(output);
    console.log(`${verdict}: ${reason}`);
  });
}

function sampleUpToCursor() {
  const text = readFileSync(join(ROOT, "sample/cart.py"), "utf8").replaceAll("\r\n", "\n");
  const start = text.indexOf(TYPED);
  if (start < 0) throw new StepError("sample/cart.py has lost its `total`: git restore sample");
  return text.slice(0, start + TYPED.length);
}
