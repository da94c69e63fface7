/** `npm start`: sets up, shows a checked suggestion and a HOLD, and opens the sample in an editor. */

import { showHold, showSuggestion } from "./steps/demo.mjs";
import { findEditor } from "./steps/editors.mjs";
import { heading, main, run } from "./steps/run.mjs";
import { setUp, venvProgram } from "./steps/setup.mjs";
import { THIS_TARGET, vsixPath } from "./steps/vsix.mjs";

await main(() => {
  setUp();
  heading("Fetching the model and the checkers");
  run(venvProgram("ai-lsp"), ["setup"]);
  showSuggestion();
  showHold();

  const editor = findEditor();
  if (!editor) {
    heading("No VS Code, Cursor or VSCodium was found");
    console.log(`To build the extension: npm run package -- --target ${THIS_TARGET}`);
    console.log('Then run "Extensions: Install from VSIX" in your editor and pick it from dist/.');
    return;
  }
  heading(`Installing the extension with ${editor}`);
  // Captured, so that the list of packaged files does not scroll the two results away.
  run(process.execPath, ["scripts/package.mjs", "--target", THIS_TARGET], { capture: true });
  run(editor, ["--install-extension", vsixPath(THIS_TARGET), "--force"]);
  run(editor, ["sample", "sample/cart.py"]);
  console.log("Trust the sample folder when the editor asks, then type in cart.py or cart.ts.");
});
