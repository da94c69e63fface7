/** "Choose a model": a service, its key, a model, and a trial before anything is saved. */

import * as vscode from "vscode";
import type { Client } from "../client";
import type { Keys } from "../keys";
import {
  KEY_PROBLEM,
  keySlot,
  keysChanged,
  listModels,
  type ModelChoice,
  type Role,
  type Service,
  services,
  tryModel,
} from "../protocol";
import { writeTogether } from "../settings";
import { notify } from "./notifications";
import { withoutIcons, withoutLinks } from "./plainText";

const DIALOG = { title: "AI LSP: Choose a model", ignoreFocusOut: true };

const SETTINGS: Record<Role, Record<"provider" | "baseUrl" | "model", string>> = {
  completion: { provider: "provider", baseUrl: "baseUrl", model: "model" },
  task: { provider: "taskProvider", baseUrl: "taskBaseUrl", model: "taskModel" },
};

/** Says whether a model was chosen. A failed trial changes no setting. */
export async function pickModel(client: Client, keys: Keys, given?: Role): Promise<boolean> {
  const role = given ?? (await pickRole());
  const service = role && (await pickService(client));
  if (!role || !service) return false;
  let refused: { problem: string; keys: string } | undefined;
  for (;;) {
    const newKeys = await askForKey(client, keys, service, refused?.problem);
    if (!newKeys) return false;
    // A new key is only lent until its trial succeeds, so a typo never replaces one that works.
    await client.tell(keysChanged, { ...(await keys.all()), ...newKeys });
    try {
      // A key may be allowed to use models and not to list them, so the user may insist on it.
      const insists = refused?.keys === JSON.stringify(newKeys);
      const model = await pickName(client, service, role, insists);
      if (model === undefined) return false;
      await tryAndSave(client, service, role, model);
      await keys.store(newKeys);
      return true;
    } catch (error) {
      if (!isKeyProblem(error)) throw error;
      refused = { problem: error.message, keys: JSON.stringify(newKeys) };
    } finally {
      await client.tell(keysChanged, await keys.all());
    }
  }
}

function isKeyProblem(error: unknown): error is Error {
  return error instanceof Error && "code" in error && error.code === KEY_PROBLEM;
}

async function tryAndSave(
  client: Client,
  service: Service,
  role: Role,
  model: string,
): Promise<void> {
  const choice: ModelChoice = { ...service, role, model };
  const result = await vscode.window.withProgress(
    {
      location: vscode.ProgressLocation.Notification,
      title: "Trying the model",
      cancellable: true,
    },
    (_, token) => client.ask(tryModel, choice, token),
  );
  const names = SETTINGS[role];
  await writeTogether({
    [names.provider]: service.provider,
    [names.baseUrl]: service.baseUrl,
    [names.model]: model,
  });
  void notify("info", result);
}

async function pickRole(): Promise<Role | undefined> {
  const roles = [
    { label: "Ghost text", detail: "A fast code model", role: "completion" },
    { label: "Tasks and edits", detail: "A chat model that can call tools", role: "task" },
  ] as const;
  return (await vscode.window.showQuickPick(roles, { ...DIALOG, placeHolder: "For what?" }))?.role;
}

async function pickService(client: Client): Promise<Service | undefined> {
  const choices = client
    .ask(services)
    .then((all) => all.map((service) => ({ ...service, label: service.title })));
  const choice = await vscode.window.showQuickPick(choices, {
    ...DIALOG,
    placeHolder: "Where does it run?",
  });
  if (!choice) return undefined;
  const baseUrl = choice.asksAddress
    ? await vscode.window.showInputBox({
        ...DIALOG,
        prompt: "The service's address",
        value: choice.baseUrl,
      })
    : choice.baseUrl;
  return baseUrl === undefined ? undefined : { provider: choice.provider, baseUrl: baseUrl.trim() };
}

/** The key that was entered, by its slot; none if none was; undefined if the user gave up. */
async function askForKey(
  client: Client,
  keys: Keys,
  service: Service,
  problem = "",
): Promise<Record<string, string> | undefined> {
  const need = await client.ask(keySlot, service);
  if (!need) return {};
  const isStored = need.slot in (await keys.all());
  const unlessStored = need.required ? "if it is in the environment" : "if it needs none";
  const prompt = `The service's key, kept in secret storage. Leave empty ${isStored ? "to keep the saved one" : unlessStored}.`;
  const key = await vscode.window.showInputBox({
    ...DIALOG,
    password: true,
    prompt: `${withoutLinks(problem)} ${prompt}`.trim(),
  });
  if (key === undefined) return undefined;
  return key.trim() ? { [need.slot]: key.trim() } : {};
}

async function pickName(
  client: Client,
  service: Service,
  role: Role,
  insistsOnKey: boolean,
): Promise<string | undefined> {
  let detail: string | undefined;
  // Some services list no models and work all the same, so this is no reason to give up.
  const names = await client.ask(listModels, { ...service, role }).catch((error) => {
    if (isKeyProblem(error) && !insistsOnKey) throw error;
    detail = `No list of models. ${withoutLinks(error.message)}`;
    return [];
  });
  const askForName = async () => {
    const prompt = [detail, "The model's name"].filter(Boolean).join(" ");
    return (await vscode.window.showInputBox({ ...DIALOG, prompt }))?.trim();
  };
  // An input box shows the cause in full, where a list would cut it short.
  if (detail) return askForName();
  const choices = [
    ...names.map((name) => ({ label: withoutIcons(name) || "The default for this machine", name })),
    { label: "$(edit) Enter a name…", name: undefined },
  ];
  const choice = await vscode.window.showQuickPick(choices, {
    ...DIALOG,
    placeHolder: "Which model?",
  });
  if (!choice || choice.name !== undefined) return choice?.name;
  return askForName();
}
