import type { Event, Image } from "../../../core/events/event.ts";
import { bookkeeping, type FileEdit, type NativeRecord } from "../../../core/runtime/record.ts";
import type { RecordParser } from "../../../core/runtime/runtime.ts";
import { callEdits } from "../codex/edits.ts";
import { Anything, Count, Flag, lenient, List, Text, timeOf } from "../lenient.ts";
import { infoFields, rowFields, timeFields } from "./fields.ts";

const partFields = lenient({
  type: Text,
  text: Text,
  synthetic: Flag,
  ignored: Flag,
  mime: Text,
  url: Text,
  tool: Text,
  callID: Text,
  state: Anything,
  prompt: Text,
});
const stateFields = lenient({ status: Text, input: Anything, output: Text, error: Text, attachments: List });
const editFields = lenient({ filePath: Text, content: Text, oldString: Text, newString: Text, patchText: Text });
const errorFields = lenient({ name: Text, data: Anything, message: Text });
const tokenFields = lenient({
  input: Count,
  output: Count,
  reasoning: Count,
  cache: Anything,
  read: Count,
  write: Count,
});
const pathFields = lenient({ cwd: Text });

type Part = ReturnType<typeof partFields>;
type Info = ReturnType<typeof infoFields>;

const imagesOf = (parts: ReadonlyArray<Part>): { readonly images?: Array<Image> } => {
  const images = parts.flatMap(({ mime, url }) =>
    mime?.startsWith("image/") && url?.startsWith("data:")
      ? [{ mediaType: mime, base64: url.slice(url.indexOf(",") + 1) }]
      : [],
  );
  return images.length > 0 ? { images } : {};
};

const joined = (parts: ReadonlyArray<Part>): string =>
  parts
    .flatMap(({ type, text, prompt }) => (type === "text" ? text : type === "subtask" ? prompt : "") || [])
    .join("\n");

const toldOf = (id: string, parts: ReadonlyArray<Part>): NativeRecord => {
  const typed = joined(parts.filter(({ synthetic }) => !synthetic));
  const added = joined(parts.filter(({ synthetic }) => synthetic));
  const images = imagesOf(parts);
  const context: Array<Event> = added ? [{ kind: "context", text: added }] : [];
  if (!typed && (added || !images.images)) return { events: context, byUser: true };
  return { events: [{ kind: "prompt", text: typed, ...images }, ...context], opens: id, byUser: true };
};

const saidIn = ({ type, text, tool, callID, state }: Part): Array<Event> => {
  if (type === "text" || type === "reasoning")
    return text ? [{ kind: type === "text" ? "reply" : "thinking", text }] : [];
  if (type !== "tool") return [];
  return [{ kind: "call", callId: callID ?? "", tool: tool ?? "", input: stateFields(state).input ?? {} }];
};

const resultIn = ({ type, callID, state }: Part): Array<Event> => {
  if (type !== "tool") return [];
  const { status, output, error, attachments } = stateFields(state);
  const outcome =
    status === "completed"
      ? { text: output ?? "", ...imagesOf((attachments ?? []).map(partFields)) }
      : { text: error ?? "[Tool execution was interrupted]", failed: true };
  return [{ kind: "result", callId: callID ?? "", ...outcome }];
};

const editsIn = ({ tool, callID, state }: Part): Array<FileEdit> => {
  const { filePath: path, content, oldString, newString, patchText } = editFields(stateFields(state).input);
  const callId = callID ?? undefined;
  if (patchText) return callEdits("apply_patch", patchText, callID ?? "") ?? [];
  if (path && tool === "write") return [{ path, added: content ?? "", removed: "", whole: true, callId }];
  return path && tool === "edit" ? [{ path, added: newString ?? "", removed: oldString ?? "", callId }] : [];
};

const failureOf = (error: unknown): Event => {
  const { name, data } = errorFields(error);
  return {
    kind: name === "MessageAbortedError" ? "interrupt" : "error",
    text: errorFields(data).message ?? name ?? "",
  };
};

const answerOf = (id: string, info: Info, parts: ReadonlyArray<Part>, keeps: ReadonlyArray<string>): NativeRecord => {
  const { input, output, reasoning, cache } = tokenFields(info.tokens);
  const { read, write } = tokenFields(cache);
  const about = {
    ends: Boolean(info.error) || (info.finish !== "tool-calls" && info.finish !== "unknown"),
    model: info.modelID ?? undefined,
    cwd: pathFields(info.path).cwd ?? undefined,
    usage: {
      requestId: id,
      input: input ?? 0,
      output: (output ?? 0) + (reasoning ?? 0),
      cacheRead: read ?? 0,
      cacheWrite: write ?? 0,
    },
  };
  const failure = info.error ? [failureOf(info.error)] : [];
  if (info.summary !== true) {
    return {
      ...about,
      events: [...parts.flatMap(saidIn), ...parts.flatMap(resultIn), ...failure],
      edits: parts.flatMap(editsIn),
    };
  }
  if (info.error) return { ...about, events: failure };
  return { ...about, events: [{ kind: "summary", text: joined(parts) }], compacts: { keeps } };
};

export const parse: RecordParser = (value) => {
  const row = rowFields(value);
  if (!row.id) return bookkeeping;
  const info = infoFields(row.info);
  const parts = (row.parts ?? []).map(partFields).filter(({ ignored }) => !ignored);
  const keeps = (row.keeps ?? []).map(String);
  const read = info.role === "user" ? toldOf(row.id, parts) : answerOf(row.id, info, parts, keeps);
  return { ...read, id: row.id, parent: row.after, time: timeOf(timeFields(info.time).created) };
};
