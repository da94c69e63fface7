/** A scripted model behind OpenAI's completions protocol, on loopback. */

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export class ModelService {
  /** The text before the cursor, for every request so far. */
  prompts = [];
  isDown = false;
  #server = createServer((request, response) => this.#answer(request, response).catch(() => {}));
  #replies;
  #turn = 0;

  /** `replies` maps how a prompt ends to what the model says, or to a list that it says in turn. */
  constructor(replies) {
    this.#replies = Object.entries(replies);
  }

  /** Starts the service, and returns the editor settings that select it. */
  async start() {
    await once(this.#server.listen(0, "127.0.0.1").unref(), "listening");
    return {
      "aiLsp.provider": "openai-compatible",
      "aiLsp.baseUrl": `http://127.0.0.1:${this.#server.address().port}/v1`,
      "aiLsp.model": "scripted",
    };
  }

  /** The backend may take back the prompt's last word, for the model to write again. */
  #continuation(prompt) {
    for (const [ending, reply] of this.#replies) {
      const lastWord = / ?[a-z]+$/.exec(ending)?.[0];
      const next = () => (Array.isArray(reply) ? reply[this.#turn++ % reply.length] : reply);
      if (prompt.endsWith(ending)) return next();
      if (lastWord && prompt.endsWith(ending.slice(0, -lastWord.length))) return lastWord + next();
    }
    return "";
  }

  async #answer(request, response) {
    const { prompt } = await json(request);
    this.prompts.push(prompt);
    if (this.isDown) return response.writeHead(503).end();
    const text = this.#continuation(prompt);
    const event = JSON.stringify({ choices: [{ index: 0, text, finish_reason: "stop" }] });
    response.writeHead(200, { "content-type": "text/event-stream", connection: "close" });
    response.end(`data: ${event}\n\ndata: [DONE]\n\n`);
  }
}
