import type { Node } from "jsonc-parser";
import { append, detach, member, nodeAt, replaceValue } from "../settings/json-edit.ts";
import type { HookSettings } from "./settings-hooks.ts";

/** How much setup had to make around a hook. The hook's mark records it, so that removal takes away just that. */
const made = { nothing: 0, list: 1, table: 2, file: 3 } as const;

interface Entry {
  readonly event: string;
  readonly command: Node;
  readonly handler: Node;
  readonly group: Node;
  readonly made: number;
}

/** `\` and `$` stand outside the quotes, since fish reads the one and some clients fill in `$NAME` even inside them. */
export const shellWord = (word: string): string =>
  /^[\w./-]+$/.test(word) ? word : `'${word.replace(/['\\$]/g, (special) => `'\\${special}'`)}'`;

/** Once agit is uninstalled, the command still takes its payload and succeeds in silence. */
const commandFor = (program: ReadonlyArray<string>, runtime: string, depth: number): string =>
  `${[...program, "hook", runtime].map(shellWord).join(" ")} 2>/dev/null || cat >/dev/null # agit:${depth}`;

const entriesIn = (text: string): Array<Entry> =>
  (nodeAt(text, ["hooks"])?.children ?? []).flatMap(({ children: [name, list] = [] }) =>
    (list?.children ?? []).flatMap((group) =>
      (member(group, "hooks")?.children ?? []).flatMap((handler) => {
        const command = member(handler, "command");
        const mark = /# agit:(\d)$/.exec(String(command?.value));
        return command && mark ? [{ event: String(name?.value), command, handler, group, made: Number(mark[1]) }] : [];
      }),
    ),
  );

export const hasEveryHook = (text: string, settings: HookSettings): boolean => {
  const hooked = new Set(entriesIn(text).map((entry) => entry.event));
  return Object.keys(settings.events).every((event) => hooked.has(event));
};

/** New hooks go last and known ones stay in place, since Codex trusts a hook by its position. */
export const withHooks = (
  original: string | undefined,
  settings: HookSettings,
  program: ReadonlyArray<string>,
): string =>
  Object.entries(settings.events).reduce((text, [event, { timeout }]) => {
    const known = entriesIn(text).find((entry) => entry.event === event);
    if (known) {
      const command = commandFor(program, settings.runtime, known.made);
      return known.command.value === command ? text : replaceValue(text, known.command, command);
    }
    const group = (depth: number): object => ({
      hooks: [{ type: "command", command: commandFor(program, settings.runtime, depth), timeout }],
    });
    const [root, table, list] = [[], ["hooks"], ["hooks", event]].map((keys) => nodeAt(text, keys));
    if (list) return append(text, list, group(made.nothing));
    if (table) return append(text, table, [group(made.list)], event);
    const hooks = { [event]: [group(original === undefined ? made.file : made.table)] };
    return root ? append(text, root, hooks, "hooks") : `${text}${JSON.stringify({ hooks }, undefined, 2)}\n`;
  }, original ?? "");

const isAlone = (node: Node): boolean => node.parent?.children?.length === 1;

/** The outermost node that is there only for this hook. */
const footprint = (entry: Entry): Node => {
  if (!isAlone(entry.handler)) return entry.handler;
  let node = entry.group;
  for (let depth: number = made.list; depth <= Math.min(entry.made, made.table) && isAlone(node); depth++) {
    node = node.parent?.parent ?? node;
  }
  return node;
};

/** Undefined when setup made the file and nothing else is in it. */
export const withoutHooks = (text: string): string | undefined => {
  const entry = entriesIn(text).at(-1);
  if (!entry) return text;
  const rest = detach(text, footprint(entry));
  return entry.made === made.file && rest.trim() === "{}" ? undefined : withoutHooks(rest);
};
