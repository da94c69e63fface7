import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { serialised } from "../../extension/serial";

test("calls during a run share one follow-up, which waits for that run", async () => {
  const finishers: (() => void)[] = [];
  const restart = serialised(() => new Promise((finish) => finishers.push(finish)));

  const calls = [restart()];
  await tick();
  calls.push(restart(), restart(), restart());
  await tick();
  assert.equal(finishers.length, 1);

  finishers[0]?.();
  await tick();
  finishers[1]?.();
  await Promise.all(calls);
  assert.equal(finishers.length, 2);
});

test("a failed run does not block the next", async () => {
  let runs = 0;
  const restart = serialised(async () => {
    if (++runs === 1) throw new Error("first");
  });
  await assert.rejects(restart(), /first/);
  await restart();
  assert.equal(runs, 2);
});
