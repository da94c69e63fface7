/** Keeps text from files, models and other programs from being read as the editor's markup. */

/** For labels in lists and the status bar, where `$(name)` draws an icon. */
export function withoutIcons(text: string): string {
  return text.replace(/\$\((?=[a-z0-9-]+(~[a-z]+)?\))/gi, "\\$&");
}

/** For notifications, where `[label](command:name)` is a link that runs a command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}
