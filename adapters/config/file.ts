import { closeSync, openSync } from "node:fs";
import * as Effect from "effect/Effect";
import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { Failure } from "../../core/errors.ts";
import { readAtMost, rewriteFile, unlessMissing } from "../files.ts";

export interface ConfigFile {
  readonly path: string;
  readonly text: string;
  readonly root: Node | undefined;
}

const place = ({ path, text }: ConfigFile, offset: number): string =>
  `${path}:${text.slice(0, offset).split("\n").length}`;

const fileFailure = (verb: string, path: string, cause: unknown): Failure =>
  new Failure({ message: `${path} could not be ${verb}: ${cause instanceof Error ? cause.message : cause}`, cause });

const largestMiB = 1;

const textOf = (path: string): string => {
  const descriptor = unlessMissing(() => openSync(path, "r"));
  if (descriptor === undefined) return "";
  try {
    return new TextDecoder().decode(readAtMost(descriptor, largestMiB));
  } finally {
    closeSync(descriptor);
  }
};

/** A missing or empty file sets nothing. */
export const readConfigFile = Effect.fnUntraced(function* (path: string): Effect.fn.Return<ConfigFile, Failure> {
  const errors: Array<ParseError> = [];
  const file = yield* Effect.try({
    try: (): ConfigFile => {
      const text = textOf(path);
      return { path, text, root: parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) };
    },
    catch: (cause) => fileFailure("read", path, cause),
  });
  const broken = (offset: number, reason: string): Failure =>
    new Failure({ message: `${place(file, offset)}: ${reason}.`, fix: "Correct that line, or remove the file." });
  const [error] = errors;
  if (error) {
    const reason = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
    return yield* broken(error.offset, `not valid JSON (${reason.toLowerCase()})`);
  }
  if (file.root && file.root.type !== "object")
    return yield* broken(file.root.offset, "settings must be a JSON object");
  return file;
});

/** What the file says for a key, and on which line. */
export const lookUp = (file: ConfigFile, key: string): { value: unknown; place: string } | undefined => {
  const node = file.root && findNodeAtLocation(file.root, key.split("."));
  return node && { value: getNodeValue(node), place: place(file, node.offset) };
};

export const writeKey = (file: ConfigFile, key: string, value: unknown): Effect.Effect<void, Failure> =>
  Effect.try({
    try: () => {
      if (value === undefined && !lookUp(file, key)) return;
      const text = file.root ? file.text : `${file.text}\n{}\n`.trimStart();
      const edits = modify(text, key.split("."), value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
      rewriteFile(file.path, applyEdits(text, edits));
    },
    catch: (cause) => fileFailure("written", file.path, cause),
  });
