import { bookkeeping, type NativeRecord, type Usage } from "../../../core/runtime/record.ts";
import type { RecordParser } from "../../../core/runtime/runtime.ts";
import { joinedText, partsOf } from "../content.ts";
import { Anything, Count, Flag, lenient, List, Text, timeOf, typeOf } from "../lenient.ts";
import { completedLines, editsOf, replyEvent, resultOf } from "./blocks.ts";
import { type Author, meaningOf } from "./user-text.ts";

/** All that is read of most records, so that each is checked once. */
const recordFields = lenient({
  uuid: Text,
  parentUuid: Text,
  isSidechain: Flag,
  timestamp: Text,
  cwd: Text,
  requestId: Text,
  isCompactSummary: Flag,
  isApiErrorMessage: Flag,
  message: Anything,
  toolUseResult: Anything,
  attachment: Anything,
  data: Anything,
});
const authorship = lenient({ isMeta: Flag, promptSource: Text, origin: Anything, sourceToolUseID: Text });
const originFields = lenient({ kind: Text });
const messageFields = lenient({ id: Text, content: Anything, model: Text, stop_reason: Text, usage: Anything });
const usageFields = lenient({
  input_tokens: Count,
  output_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
});
const systemRecord = lenient({ subtype: Text, content: Text, compactMetadata: Anything, hookErrors: List });
const compaction = lenient({ trigger: Text, preservedMessages: Anything });
const preserved = lenient({ uuids: List });
const queuedCommand = lenient({ prompt: Anything, commandMode: Text });
const mention = lenient({ filename: Text, path: Text, content: Anything, file: Anything });

type Fields = ReturnType<typeof recordFields>;
type Reader = (fields: Fields, record: unknown) => NativeRecord;

const authorOf = (record: unknown): Author => {
  const { isMeta, promptSource, origin, sourceToolUseID } = authorship(record);
  if (isMeta || sourceToolUseID || promptSource === "system") return "client";
  const { kind } = originFields(origin);
  if (kind) return kind === "human" ? "person" : "client";
  return promptSource === "typed" ? "person" : "unknown";
};

const user: Reader = ({ message, isCompactSummary, isSidechain, toolUseResult }, record) => {
  const blocks = partsOf(typeof message === "string" ? message : messageFields(message).content);
  if (isCompactSummary) return { events: [{ kind: "summary", text: joinedText(blocks) }] };
  // Some versions primed the cache with such a sub-agent at every start.
  if (isSidechain && joinedText(blocks) === "Warmup") return bookkeeping;
  const results = blocks.filter((block) => typeOf(block) === "tool_result").map(resultOf);
  if (results.length === 0) return meaningOf(blocks, authorOf(record));
  if (results.length === blocks.length) {
    const [result] = results;
    const edits = result?.kind === "result" ? completedLines(toolUseResult, result.callId) : undefined;
    return { events: results, edits };
  }
  const beside = meaningOf(blocks, "client");
  return { events: [...results, ...beside.events], ends: beside.ends };
};

const usageOf = (usage: unknown, requestId: string | null | undefined): Usage | undefined => {
  if (!usage || !requestId) return undefined;
  const tokens = usageFields(usage);
  return {
    requestId,
    input: tokens.input_tokens ?? 0,
    output: tokens.output_tokens ?? 0,
    cacheRead: tokens.cache_read_input_tokens ?? 0,
    cacheWrite: tokens.cache_creation_input_tokens ?? 0,
  };
};

// Null is a reply still being streamed, whereas a history that the client did not write has no stop reason at all.
const finalReasons = new Set<unknown>(["end_turn", "stop_sequence", "refusal", undefined]);

const assistant: Reader = ({ message, isApiErrorMessage, requestId, uuid }) => {
  const { id, content, model: named, stop_reason, usage } = messageFields(message);
  if (isApiErrorMessage) return { events: [{ kind: "error", text: joinedText(content) }], ends: true };
  const synthetic = named === "<synthetic>";
  if (synthetic && joinedText(content) === "No response requested.") return { events: [], ends: true };
  const model = synthetic ? undefined : (named ?? undefined);
  const events = partsOf(content)
    .map((block) => replyEvent(block, model))
    .filter((event) => event !== undefined);
  const calls = events.some(({ kind }) => kind === "call");
  const answers = !calls && events.at(-1)?.kind === "reply";
  return {
    events,
    ends: answers && finalReasons.has(stop_reason),
    model,
    usage: synthetic ? undefined : usageOf(usage, id ?? requestId ?? uuid),
    edits: calls ? events.flatMap(editsOf) : undefined,
  };
};

const system: Reader = (_, record) => {
  const { subtype, content, compactMetadata, hookErrors } = systemRecord(record);
  switch (subtype) {
    case "turn_duration":
      return { events: [], ends: true };
    // A hook that objects sends the model back to work.
    case "stop_hook_summary":
      return { events: [], ends: hookErrors?.length ? undefined : true };
    case "local_command":
      return meaningOf(content, "client");
    case "compact_boundary": {
      const { trigger, preservedMessages } = compaction(compactMetadata);
      const keeps = (preserved(preservedMessages).uuids ?? []).filter((uuid) => typeof uuid === "string");
      // An automatic compaction happens in the middle of a turn.
      return { events: [], compacts: { keeps }, ends: trigger === "manual" || undefined };
    }
    default:
      return bookkeeping;
  }
};

const attached: Reader = ({ attachment }) => {
  switch (typeOf(attachment)) {
    case "queued_command": {
      const { prompt, commandMode } = queuedCommand(attachment);
      return meaningOf(prompt, (commandMode ?? "prompt") === "prompt" ? authorOf(attachment) : "client");
    }
    case "file":
    case "directory": {
      const { filename, path, content } = mention(attachment);
      const text = typeof content === "string" ? content : mention(mention(content).file).content;
      if (typeof text !== "string") return bookkeeping;
      return { events: [{ kind: "context", text: `Contents of ${filename ?? path ?? "a file"}:\n${text}` }] };
    }
    default:
      return bookkeeping;
  }
};

/** Some versions repeat a sub-agent's messages in the main transcript, as its progress. */
const progress: Reader = ({ data, cwd }) => {
  const { message: record } = recordFields(data);
  const read = typeOf(record) === "progress" ? undefined : readers.get(typeOf(record));
  if (!read) return bookkeeping;
  const fields = recordFields(record);
  return { events: [], echoes: { ...read(fields, record), time: timeOf(fields.timestamp), cwd: cwd || undefined } };
};

const readers = new Map<unknown, Reader>([
  ["user", user],
  ["assistant", assistant],
  ["system", system],
  ["attachment", attached],
  ["progress", progress],
]);

export const parse: RecordParser = (value, file) => {
  const fields = recordFields(value);
  const { uuid, parentUuid, isSidechain, timestamp, cwd } = fields;
  const read = readers.get(typeOf(value));
  if (!read && !uuid) return bookkeeping;
  // A sub-agent's records are the conversation only in its own file.
  if (isSidechain && !file.startsWith("agent-")) return { events: [], echoes: parse(value, "agent-") };
  const id = uuid || undefined;
  const { events, byUser, ends, compacts, model, usage, edits, echoes } = read?.(fields, value) ?? bookkeeping;
  return {
    events,
    id,
    opens: events[0]?.kind === "prompt" ? (id ?? "") : undefined,
    byUser,
    parent: byUser ? parentUuid : undefined,
    compacts,
    ends,
    time: timeOf(timestamp),
    model,
    cwd: cwd || undefined,
    usage,
    edits,
    echoes,
  };
};
