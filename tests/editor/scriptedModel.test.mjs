import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describeEditor } from "./harness/editor.mjs";
import { ModelService } from "./harness/modelService.mjs";
import { HOLE, unfinishedSample } from "./harness/sample.mjs";
import { FIRST_START_SECONDS, until } from "./harness/until.mjs";

const model = new ModelService({
  "return self": ".grand_total()",
  "names.append": '("tea")',
  "root = math": ".sqrt(2)",
  "asked = math": ".floor(2.5)",
  "again = math": ".ceil(2.5)",
  "rate = shop_taxes": ".RATE",
  "some = math": [".floor(2.5)", ".ceil(2.5)", ".sqrt(2)"],
  "text = js": "on.dumps([1])",
  "now = ti": "me.monotonic()",
  "here = path": "lib.Path()",
  "LIMITS = {": '\n    "low": 1,\n    "high": 9,\n}\n',
});
let releasePython;

async function prepare() {
  const files = {
    ...unfinishedSample(),
    "names.py": "names: list[str] = []\n",
    "clock.py": "import json\n\nfrom shop import money\n\n",
    "shop.py": "money = 1\n",
    "rates.py": "import shop_taxes\n\n",
  };
  const furnish = (machine) => {
    releasePython = machine.stallPython();
  };
  return { files, settings: { ...(await model.start()), "aiLsp.checkerTimeout": 90 }, furnish };
}

describeEditor("a scripted model", prepare, (step) => {
  step("starts again after a first start that was cancelled", async ({ editor }) => {
    await editor.untilStatus(/: starting/);
    await editor.answer("Setting up AI LSP", "Cancel");
    releasePython();
    await editor.untilStatus(/: off.*cancelled/s);
    await editor.menu("Restart");
    await editor.untilStatus(/: (ready|file)/, FIRST_START_SECONDS);
  });

  step("works for Python though the download is declined", async ({ editor }) => {
    await editor.answer("needs to download", "Not now");
    await editor.open("cart.ts", 1);
    await editor.untilStatus(/: file UNCHECKED/);
    await editor.untilTooltip("Download Model and Checkers");
    await editor.screenshot("not now");
    await editor.open("cart.py", HOLE["cart.py"]);
    await editor.untilStatus(/: (ready|file).*scripted/s);
  });

  step("holds an invented method, and names it", async ({ editor }) => {
    await editor.type("return self");
    await editor.dismiss();
    await editor.command("AI LSP: Suggest Now");
    await editor.untilStatus(/: HOLD.*grand_total/s);
    assert.equal(await editor.ghostText(), "");
    await editor.untilTooltip("grand_total");
    await editor.screenshot("hold");
  });

  step("shows the held suggestion from the menu, read-only", async ({ editor }) => {
    await editor.menu();
    await editor.screenshot("menu");
    await editor.pick("Show the last held suggestion");
    await until("the report", async () => (await editor.visibleText()).includes("grand_total"));
    await editor.screenshot("held report");
    await editor.type("x");
    await editor.page.getByText("Cannot edit in read-only editor").first().waitFor();
    await editor.command("View: Close Editor");
  });

  step("extends the selected entry while the suggest list is open", async ({ editor }) => {
    await editor.open("names.py", 2);
    await editor.type("# append\nnames.app");
    await editor.press("Control+Space");
    await editor.suggestList.filter({ hasText: "append" }).waitFor();
    await editor.untilGhostText('end("tea")');
    assert.ok(await editor.suggestList.isVisible());
    await editor.screenshot("suggest list");
    await editor.press("Escape");
    await until("the verdict to go with the text", async () => {
      return /: PASS/.test(await editor.status()) === Boolean(await editor.ghostText());
    });
  });

  step("gives no file's verdict on the Welcome page", async ({ editor }) => {
    await editor.open("cart.py", 1);
    await editor.untilStatus(/: file /);
    await editor.command("Help: Welcome");
    await editor.untilStatus(/: ready/);
  });

  step("checks against the interpreter that the user chose", async ({ editor, machine }) => {
    await editor.open("rates.py", 3);
    await editor.type("rate = shop_taxes");
    await editor.dismiss();
    await editor.command("AI LSP: Suggest Now");
    await editor.untilGhostText(".RATE");
    await editor.press("Escape");

    // Only this environment can tell that the module lacks the name.
    const python = environmentWith(machine, "shop_taxes", "OTHER = 1\n");
    await editor.menu("Choose interpreter");
    await editor.pick("Enter a path");
    await editor.reply("The full path of a Python executable", python);
    await editor.page.getByText("The full path of a Python").first().waitFor({ state: "hidden" });
    await editor.focusEditor();
    await until("the other environment to count", async () => {
      await editor.dismiss();
      await editor.press("Alt+\\");
      return /: HOLD.*RATE/s.test(await editor.untilStatus(/: (PASS|HOLD)/));
    });
  });

  step("completes an untitled file", async ({ editor }) => {
    await editor.newFile("Python");
    await editor.typeForGhostText("import math\nroot = math");
    await editor.untilGhostText(".sqrt(2)");
    await editor.untilStatus(/: PASS/);
  });

  step("drops the verdict with the suggestion at Escape", async ({ editor }) => {
    await editor.dismiss();
    await editor.untilStatus(/: ready/);
    assert.equal(await editor.ghostText(), "");
  });

  step("suggests nothing at several cursors", async ({ editor }) => {
    await editor.command("Add Cursor Above");
    await editor.command("AI LSP: Suggest Now");
    await editor.untilStatus(/: ready.*several cursors/s);
    assert.equal(await editor.ghostText(), "");
    await editor.press("Escape");
    await editor.untilStatus(/: ready.*as you type/s);
  });

  step("cycles through several suggestions on request", async ({ editor }) => {
    await editor.type("\nsome = math");
    await editor.dismiss();
    await editor.command("AI LSP: Suggest Now");
    const seen = new Set();
    await until("three suggestions", async () => {
      await editor.press("Alt+]");
      return seen.add(await editor.untilPassed()).size === 3;
    });
    await editor.press("Escape");
  });

  step("adds a suggestion and its import as one change", async ({ editor }) => {
    const has = async (line) => (await editor.visibleText()).split("\n").includes(line);
    await editor.typeForGhostText("\ntext = js");
    await editor.untilGhostText("on.dumps([1])");
    await editor.untilStatus(/: PASS.*import json/s);
    await editor.press("Tab");
    await until("the import", () => has("import json"));
    await editor.press("ControlOrMeta+z");
    await until("the import to go", async () => !(await has("import json")));
    // After Undo it is suggested again, at any moment, and ghost text reads as part of its line.
    await until("the suggestion to go with it", async () => {
      await editor.dismiss();
      return has("text = js");
    });
  });

  step("adds the import to its group, by words or by typing through", async ({ editor }) => {
    await editor.open("clock.py", 5);
    await editor.typeForGhostText("now = ti");
    await editor.dismiss();
    await editor.press("Alt+\\");
    await editor.untilGhostText("me.monotonic()");
    await editor.press("ControlOrMeta+ArrowRight");
    await editor.untilGhostText(".monotonic()");
    await editor.press("Tab");
    await until("the import", async () => /^import time$/m.test(await editor.visibleText()));
    await editor.type("\nhere = path");
    await editor.dismiss();
    await editor.press("Alt+\\");
    await editor.untilGhostText("lib.Path()");
    await editor.type("lib.Path()");
    await until("the import", async () => /^import pathlib$/m.test(await editor.visibleText()));
    assert.equal(
      await editor.save("clock.py"),
      "import json\nimport pathlib\nimport time\n\nfrom shop import money\n\n" +
        "now = time.monotonic()\nhere = pathlib.Path()",
    );
  });

  step("draws a block inside brackets that the editor has closed", async ({ editor }) => {
    await editor.typeForGhostText("\nLIMITS = {");
    assert.match(await editor.untilPassed(), /"high": 9/);
    await editor.screenshot("block in brackets");
    await editor.press("Tab");
    const saved = await editor.save("clock.py");
    assert.ok(saved.endsWith('LIMITS = {\n    "low": 1,\n    "high": 9,\n}'), saved);
  });

  step("counts a failing model apart from the holds", async ({ editor }) => {
    model.isDown = true;
    await editor.type("\nlost = 1 +");
    await editor.untilStatus(/: failed.*503/s);
    model.isDown = false;
    await editor.menu("Show the last held suggestion");
    await until("the report", async () => (await editor.visibleText()).includes("RATE"));
    await editor.menu("Show statistics");
    await until("the statistics", async () => /Failed: [1-9]/.test(await editor.visibleText()));
    await editor.screenshot("statistics");
    assert.ok(Number(/\((\d+)%\)/.exec(await editor.visibleText())[1]) <= 100);
    await editor.command("View: Close Editor");
    await editor.newFile("Python");
    await editor.type("import math");
  });

  step("pauses and resumes, for one language or for all", async ({ editor }) => {
    await editor.menu("Pause for Python");
    await editor.untilStatus(/: off.*this language/s);
    await editor.menu("Resume for Python");
    await editor.untilStatus(/: (ready|file)/);
    await editor.menu(/Pause$/);
    await editor.untilStatus(/: off/);
    await editor.menu(/Resume$/);
    await editor.untilStatus(/: (ready|file)/);
  });

  step("comes back after a restart and after a crash", async ({ editor, server }) => {
    const backends = () =>
      server.processes().filter(({ command }) => command.endsWith("ai_lsp serve"));
    for (const end of [() => editor.menu("Restart"), (pid) => process.kill(pid, "SIGKILL")]) {
      const [old] = backends();
      await end(old.pid);
      await until("a new backend", () => backends().some(({ pid }) => pid !== old.pid));
      await editor.untilStatus(/: (ready|file).*scripted/s);
      assert.equal(backends().length, 1);
    }
    await editor.focusEditor();
    await editor.typeForGhostText("\nagain = math");
    await editor.untilGhostText(".ceil(2.5)");
    await editor.press("Escape");
  });

  step("asks the model only on request when the trigger is manual", async ({ editor, machine }) => {
    machine.changeSettings({ "aiLsp.trigger": "manual" });
    await editor.untilStatus(/when you run/);
    await editor.type("\nasked = math");
    // A pause in which an automatic request would have come.
    await sleep(1000);
    assert.ok(!model.prompts.some((prompt) => prompt.includes("\nask")));
    await editor.press("Alt+\\");
    await editor.untilGhostText(".floor(2.5)");
    await editor.untilStatus(/: PASS/);
  });

  step("says why when the backend cannot start", async ({ editor, machine }) => {
    const main = readdirSync(machine.userData, { recursive: true }).find((path) =>
      path.endsWith("site-packages/ai_lsp/__main__.py"),
    );
    // Replaced and not rewritten, because the file is a hard link into uv's cache.
    rmSync(join(machine.userData, main));
    writeFileSync(join(machine.userData, main), 'raise OSError("[disk](command:x) **full**")');
    await editor.menu("Restart");
    await editor.untilStatus(/: stopped.*OSError/s);
    const toasts = editor.page.locator(".notification-toast");
    await toasts.getByRole("button", { name: "Try again" }).waitFor();
    await editor.screenshot("stopped");
    assert.equal(await toasts.count(), 1);
    assert.equal(await toasts.locator('a[href^="command:"]').count(), 0);
    await editor.untilTooltip("[disk](command:x) **full**");
    assert.deepEqual(machine.usersOfProposedApi(), []);
  });
});

/** A virtual environment outside the project, with one module. Returns its interpreter. */
function environmentWith(machine, module, source) {
  const folder = join(machine.home, "other environment");
  execFileSync(join(machine.home, "bin/python3"), ["-m", "venv", "--without-pip", folder]);
  const python = join(folder, "bin/python");
  const where = "import site; print(site.getsitepackages()[0])";
  const packages = execFileSync(python, ["-c", where], { encoding: "utf8" }).trim();
  writeFileSync(join(packages, `${module}.py`), source);
  return python;
}
