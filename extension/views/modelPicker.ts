/** "Choose a model": a service, its key, a model, and a trial before anything is saved. */

import * as vscode from "vscode";
import type { Client } from "../client";
import type { Keys } from "../keys";
import {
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
import { withoutIcons } from "./plainText";

const DIALOG = { title: "AI LSP: Choose a model", ignoreFocusOut: true };

const SETTINGS: Record<Role, Record<"provider" | "baseUrl" | "model", string>> = {
  completion: { provider: "provider", baseUrl: "baseUrl", model: "model" },
  task: { provider: "taskProvider", baseUrl: "taskBaseUrl", model: "taskModel" },
};

/** Says whether a model was chosen. A failed trial throws its cause, and changes no setting. */
export async function pickModel(client: Client, keys: Keys, given?: Role): Promise<boolean> {
  const role = given ?? (await pickRole());
  const service = role && (await pickService(client));
  const newKeys = service && (await askForKey(client, keys, service));
  if (!role || !service || !newKeys) return false;
  // A new key is only lent until its trial succeeds, so a typo never replaces one that works.
  await client.tell(keysChanged, { ...(await keys.all()), ...newKeys });
  try {
    const isChosen = await pickAndTry(client, service, role);
    if (isChosen) await keys.store(newKeys);
    return isChosen;
  } finally {
    await client.tell(keysChanged, await keys.all());
  }
}

async function pickAndTry(client: Client, service: Service, role: Role): Promise<boolean> {
  const model = await pickName(client, service, role);
  if (model === undefined) return false;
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
  return true;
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
): Promise<Record<string, string> | undefined> {
  const need = await client.ask(keySlot, service);
  if (!need) return {};
  const isStored = need.slot in (await keys.all());
  const unlessStored = need.required ? "if it is in the environment" : "if it needs none";
  const key = await vscode.window.showInputBox({
    ...DIALOG,
    password: true,
    prompt: `The service's key, kept in secret storage. Leave empty ${isStored ? "to keep the saved one" : unlessStored}.`,
  });
  if (key === undefined) return undefined;
  return key.trim() ? { [need.slot]: key.trim() } : {};
}

async function pickName(client: Client, service: Service, role: Role): Promise<string | undefined> {
  let placeHolder = "Which model?";
  // Some services list no models and work all the same, so this is no reason to give up.
  const names = await client.ask(listModels, { ...service, role }).catch((error) => {
    placeHolder = `No list of models: ${error.message}`;
    return [];
  });
  const choices = [
    ...names.map((name) => ({ label: withoutIcons(name) || "The default for this machine", name })),
    { label: "$(edit) Enter a name…", name: undefined },
  ];
  const choice = await vscode.window.showQuickPick(choices, { ...DIALOG, placeHolder });
  if (!choice || choice.name !== undefined) return choice?.name;
  return (await vscode.window.showInputBox({ ...DIALOG, prompt: "The model's name" }))?.trim();
}
