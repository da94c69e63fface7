/** A scripted chat model behind OpenAI's protocol, on loopback. It insists on its key. */

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export class ChatService {
  /** The next replies: a text, or a tool's name and its arguments. With none left, it hangs. */
  script = [];
  hanging = 0;
  #server = createServer((request, response) => this.#answer(request, response).catch(() => {}));

  constructor(key) {
    this.key = key;
  }

  async start() {
    await once(this.#server.listen(0, "127.0.0.1").unref(), "listening");
    return this.#server.address().port;
  }

  async #answer(request, response) {
    const send = (status, body) => {
      response.writeHead(status, { "content-type": "application/json", connection: "close" });
      response.end(JSON.stringify(body));
    };
    if (request.headers.authorization !== `Bearer ${this.key}`) {
      return send(401, { error: { message: "Wrong key" } });
    }
    if (request.method === "GET") return send(200, { data: [{ id: "scripted-chat" }] });
    await json(request);
    const reply = this.script.shift();
    if (!reply) {
      this.hanging++;
      return response.on("close", () => this.hanging--);
    }
    const [name, input] = reply;
    const call = {
      id: "1",
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    };
    const message = typeof reply === "string" ? { content: reply } : { tool_calls: [call] };
    send(200, { choices: [{ message: { role: "assistant", ...message }, finish_reason: "stop" }] });
  }
}
