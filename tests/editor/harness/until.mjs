import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_SECONDS = 90;
/** A first start downloads packages. */
export const FIRST_START_SECONDS = 4 * PATIENCE_SECONDS;

/** Polls until `probe` gives something truthy, and returns that. */
export async function until(description, probe, seconds = PATIENCE_SECONDS) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const result = await probe();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Waited ${seconds} s for ${description}.`);
    await sleep(50);
  }
}
