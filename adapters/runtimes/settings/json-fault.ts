import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { member } from "./json-edit.ts";
import type { Fault } from "./user-file.ts";

export interface JsonShape {
  /** The top-level key of the object that is edited. */
  readonly table: string;
  /** Its keys that must be arrays. */
  readonly lists?: ReadonlyArray<string>;
  /** The client allows a comma after the last element. */
  readonly trailingCommas?: boolean;
}

const mistyped = (node: Node | undefined, type: Node["type"], name: string): Fault | undefined =>
  node && node.type !== type ? { offset: node.offset, cause: `${name} must be an ${type}` } : undefined;

export const jsonFault = (
  text: string,
  { table, lists = [], trailingCommas = false }: JsonShape,
): Fault | undefined => {
  const errors: Array<ParseError> = [];
  const root = parseTree(text, errors, { allowEmptyContent: true, allowTrailingComma: trailingCommas });
  const [syntax] = errors;
  if (syntax) {
    const words = printParseErrorCode(syntax.error).replace(/\B[A-Z]/g, " $&");
    return { offset: syntax.offset, cause: words.toLowerCase() };
  }
  const found = member(root, table);
  return [
    mistyped(root, "object", "the settings"),
    mistyped(found, "object", `"${table}"`),
    ...lists.map((list) => mistyped(member(found, list), "array", `"${list}"`)),
  ].find((fault) => fault !== undefined);
};
