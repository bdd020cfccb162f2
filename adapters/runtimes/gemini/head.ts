import { statSync } from "node:fs";
import { parseJson } from "../../../core/log/codec.ts";
import { readDocument } from "../document.ts";
import { lenient, Text, timeOf } from "../lenient.ts";
import { beginningOf, ifReadable, ownRecords, safeName } from "../native-file.ts";

/** What the header of a Gemini CLI file says about it. */
export interface Head {
  readonly path: string;
  readonly nativeId: string;
  /** The name that the client gave it. */
  readonly file: string;
  readonly isDocument: boolean;
  readonly isSubAgent: boolean;
  readonly size: number;
}

const headerFields = lenient({ sessionId: Text, projectHash: Text, startTime: Text, kind: Text });

export const fileStem = (nativeId: string, time: number): string =>
  `session-${new Date(time).toISOString().slice(0, 16).replace(":", "-")}-${safeName(nativeId).slice(0, 8)}`;

const isHeader = (value: unknown): boolean => Boolean(headerFields(value).sessionId && headerFields(value).projectHash);

/** The client writes a document's header ahead of its messages, so only one with reordered keys is read whole. */
const documentHeader = (path: string, upToMessages: string): unknown => {
  const ahead = parseJson(`${upToMessages}[]}`);
  return isHeader(ahead) ? ahead : readDocument(path);
};

const read = (path: string): Head | undefined => {
  const beginning = beginningOf(path);
  const [upToMessages] = /^\s*\{[^{}]*?"messages"\s*:/.exec(beginning) ?? [];
  const isDocument = upToMessages !== undefined;
  if (!isDocument && !beginning.includes('"projectHash"')) return undefined;
  const [header] = isDocument ? [documentHeader(path, upToMessages)] : ownRecords(path, isHeader);
  const { sessionId: nativeId, projectHash, startTime, kind } = headerFields(header);
  if (!nativeId || !projectHash) return undefined;
  const file = `${fileStem(nativeId, timeOf(startTime) ?? 0)}.${isDocument ? "json" : "jsonl"}`;
  return { path, nativeId, file, isDocument, isSubAgent: kind === "subagent", size: statSync(path).size };
};

/** Undefined unless the file is Gemini CLI's. */
export const headOf = (path: string): Head | undefined => ifReadable(() => read(path));
