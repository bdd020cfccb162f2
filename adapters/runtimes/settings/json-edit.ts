// jsonc-parser's own `modify` reformats the lines around an edit. These edits touch nothing else, and undo each other.
import { createScanner, type Node, parseTree } from "jsonc-parser";

const endOf = (node: Node): number => node.offset + node.length;

const splice = (text: string, from: number, to: number, insert = ""): string =>
  text.slice(0, from) + insert + text.slice(to);

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";

/** The value under `key`. Of repeated keys the last counts, as it does for `JSON.parse`. */
export const member = (object: Node | undefined, key: string): Node | undefined =>
  object?.type === "object"
    ? object.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1]
    : undefined;

export const nodeAt = (text: string, keys: ReadonlyArray<string>): Node | undefined =>
  keys.reduce(member, parseTree(text, [], { allowTrailingComma: true }));

export const replaceValue = (text: string, node: Node, value: unknown): string =>
  splice(text, node.offset, endOf(node), JSON.stringify(value));

/** Where the comma is that follows a node, past any comments. */
const commaAfter = (text: string, node: Node): number | undefined => {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
};

/** Adds a last element to an array, or a last property to an object, laid out like the text around it. */
export const append = (text: string, container: Node, value: unknown, key?: string): string => {
  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  const contentEnd = text.slice(0, close).trimEnd().length;
  const closesOnOwnLine = text.slice(contentEnd, close).includes("\n");
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  if (last && !closesOnOwnLine) return splice(text, endOf(last), endOf(last), `, ${label}${JSON.stringify(value)}`);

  const lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = indentAt(text, container.offset);
  const inner = last ? indentAt(text, last.offset) : outer + step;
  const entry = `\n${label}${JSON.stringify(value, undefined, step)}`.replaceAll("\n", lineBreak + inner);
  if (last && commaAfter(text, last) !== undefined) return splice(text, contentEnd, contentEnd, `${entry},`);
  const added = splice(text, contentEnd, contentEnd, closesOnOwnLine ? entry : entry + lineBreak + outer);
  return last ? splice(added, endOf(last), endOf(last), ",") : added;
};

/** Takes an element or a property out of its container, and leaves the comments around it. */
export const detach = (text: string, node: Node): string => {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const after = text.slice(endOf(node));
  const before = text.slice(0, node.offset).trimEnd();
  // The line break before the node may end a comment, so it goes only if another one follows.
  const keepsBreak = text.slice(before.length, node.offset).includes("\n") && !/^,?[ \t]*\r?\n/.test(after);
  const from = keepsBreak ? node.offset : before.length;
  const own = commaAfter(text, node);
  if (own !== undefined) return splice(splice(text, own, own + 1), from, endOf(node));
  const earlier = previous && commaAfter(text, previous);
  if (earlier !== undefined) return splice(splice(text, from, endOf(node)), earlier, earlier + 1);
  const bare = before.length - 1 === node.parent?.offset && /^\s*[\]}]/.test(after);
  return bare ? before + after.trimStart() : splice(text, from, endOf(node));
};
