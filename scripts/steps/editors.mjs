/** Finds the command line of an installed editor, also where its installer leaves it off PATH. */

import { homedir } from "node:os";
import { join } from "node:path";
import { findProgram } from "./run.mjs";

const COMMANDS = ["code", "cursor", "codium", "code-insiders"];
const MAC_APPLICATIONS = ["Visual Studio Code", "Cursor", "VSCodium"];
const WINDOWS_FOLDERS = ["Microsoft VS Code/bin", "cursor/resources/app/bin", "VSCodium/bin"];

export function findEditor() {
  return findProgram(COMMANDS, installFolders());
}

function installFolders() {
  if (process.platform === "darwin") {
    return ["/Applications", join(homedir(), "Applications")].flatMap((parent) =>
      MAC_APPLICATIONS.map((name) => join(parent, `${name}.app/Contents/Resources/app/bin`)),
    );
  }
  const { LOCALAPPDATA: local, ProgramFiles: programs } = process.env;
  return [local && join(local, "Programs"), programs]
    .filter(Boolean)
    .flatMap((parent) => WINDOWS_FOLDERS.map((folder) => join(parent, folder)));
}
