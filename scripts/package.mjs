/** `npm run package [-- --target linux-x64]`: a VSIX for each platform, in dist/. */

import { parseArgs } from "node:util";
import { heading, main } from "./steps/run.mjs";
import { setUp } from "./steps/setup.mjs";
import { buildVsix, TARGETS } from "./steps/vsix.mjs";

await main(async () => {
  const { values } = parseArgs({ options: { target: { type: "string", multiple: true } } });
  setUp();
  for (const target of values.target ?? Object.keys(TARGETS)) {
    heading(`Packaging for ${target}`);
    await buildVsix(target);
  }
});
