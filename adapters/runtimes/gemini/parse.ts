// Gemini CLI's records are edits: it writes a message again whenever that gains a call or a result, and each result
// once more as a message of the user. The parser remembers what has been said, so that each event is read once.
import type { Event } from "../../../core/events/event.ts";
import { parseJson } from "../../../core/log/codec.ts";
import { bookkeeping, type NativeRecord } from "../../../core/runtime/record.ts";
import type { RecordParser } from "../../../core/runtime/runtime.ts";
import { Anything, Count, Flag, lenient, List, Text, timeOf } from "../lenient.ts";
import { callsOf, editsOf, imagesOf, resultOf, resultsIn, textOf, thinkingOf, wasCancelled } from "./parts.ts";

const recordFields = lenient({
  id: Text,
  type: Text,
  timestamp: Text,
  content: Anything,
  displayContent: Anything,
  thoughts: List,
  toolCalls: List,
  tokens: Anything,
  model: Text,
  after: Text,
  $rewindTo: Text,
  $patch: Anything,
  $set: Anything,
});
const patchFields = lenient({ removeIds: List, messages: List });
const tokenFields = lenient({ input: Count, output: Count, cached: Count, thoughts: Count });
const memoryFields = lenient({
  /** The latest prompt. */
  prompt: Text,
  /** The model's latest message, whether its text was read, and how many of its calls. */
  answer: Text,
  spoke: Flag,
  calls: Count,
  /** The calls that have no result yet. */
  open: List,
  /** The latest error or interruption. */
  notice: Text,
  /** The latest compression's summary. */
  summary: Text,
  /** A compression is writing out the turns that it keeps. */
  copying: Flag,
});

type Message = ReturnType<typeof recordFields> & { readonly id: string };
type Memory = ReturnType<typeof memoryFields>;
type Reading = Omit<NativeRecord, "memory"> & { readonly next?: Memory };

const summary = /^\s*(?:<scratchpad>[^]*?)?(?:```\w*\s*)?<state_snapshot>/;
const injected = /^(?:<hook_context>|System: |I ran the following shell command)/;

const answerOf = ({ id, content, thoughts, toolCalls, tokens, model }: Message, memory: Memory): Reading => {
  const again = memory.answer === id;
  const [text, all] = [textOf(content), callsOf(toolCalls ?? [], content)];
  if (text === "[The previous response was interrupted before it completed.]") return bookkeeping;
  if (memory.copying && text === "Got it. Thanks for the additional context!") return bookkeeping;
  const calls = all.slice(again ? (memory.calls ?? 0) : 0);
  const open = new Set([...((again && memory.open) || []), ...calls.map(({ callId }) => callId)]);
  const speaks = text.trim() !== "";
  const events: Array<Event> = [
    ...(again ? [] : (thoughts ?? []).map(thinkingOf)),
    ...(speaks && !(again && memory.spoke) ? [{ kind: "reply", text } as const] : []),
    ...calls,
    ...(toolCalls ?? []).flatMap(resultOf).filter(({ callId }) => open.delete(callId)),
  ];
  const { input, output, cached, thoughts: thinking } = tokenFields(tokens);
  const cacheRead = cached ?? 0;
  const used = {
    input: Math.max(0, (input ?? 0) - cacheRead),
    output: (output ?? 0) + (thinking ?? 0),
    cacheRead,
    cacheWrite: 0,
  };
  return {
    events,
    ...(again && { id: undefined, parent: undefined }),
    ends: all.length === 0 ? speaks : toolCalls?.some(wasCancelled),
    model: model ?? undefined,
    usage: tokens ? { requestId: id, ...used } : undefined,
    edits: calls.flatMap(editsOf),
    next: { ...memory, answer: id, spoke: speaks, calls: all.length, open: [...open] },
  };
};

const toldOf = ({ id, content, displayContent, after }: Message, memory: Memory): Reading => {
  const results = resultsIn(content);
  if (results.length > 0) {
    const open = new Set(memory.open);
    return { events: results.filter(({ callId }) => open.delete(callId)), next: { ...memory, open: [...open] } };
  }
  const [text, images] = [textOf(content), imagesOf(content)];
  if (id === memory.prompt) return { events: [], id: undefined, parent: undefined };
  if (text.startsWith("<session_context>") || (text.trim() === "" && !images.images)) return bookkeeping;
  if (summary.test(text)) {
    // Only JSON Lines has the edit that ends the copies.
    const next = { prompt: id, summary: id, copying: after === undefined };
    return { events: [{ kind: "summary", text }], compacts: { keeps: [] }, ends: true, next };
  }
  if (injected.test(text)) {
    const byUser = text.startsWith("I ran");
    return { events: [{ kind: "context", text }], byUser, ends: byUser, next: { ...memory, prompt: id } };
  }
  // With `@file`, what was typed is followed by the file.
  const typed = textOf(displayContent) || text;
  const added = text.startsWith(typed) ? text.slice(typed.length) : text;
  const events: Array<Event> = [
    { kind: "prompt", text: typed, ...images },
    ...(added.trim() === "" ? [] : [{ kind: "context", text: added } as const]),
  ];
  return {
    events,
    byUser: true,
    opens: memory.copying ? undefined : id,
    next: { prompt: id, summary: memory.summary, copying: memory.copying },
  };
};

const noticeOf = ({ id, type, content }: Message, memory: Memory): Reading => {
  const text = textOf(content);
  const kind = type === "error" ? "error" : text === "Request cancelled." ? "interrupt" : undefined;
  return kind && memory.notice !== id
    ? { events: [{ kind, text }], ends: true, next: { ...memory, notice: id } }
    : bookkeeping;
};

const carried = (event: Event): Event => Object.assign({ carried: true }, event);

const messageOf = (message: Message, memory: Memory): Reading => {
  const { id, type, after, timestamp } = message;
  const read = (type === "user" ? toldOf : type === "gemini" ? answerOf : noticeOf)(message, memory);
  // What a compression keeps is context again, but its work was done before.
  const kept = memory.copying && { events: read.events.map(carried), ends: true, edits: undefined };
  return { id, parent: after, time: timeOf(timestamp), ...read, ...kept };
};

/** Some versions write a compression as one new list of messages. */
const compressionIn = (messages: ReadonlyArray<unknown>, memory: Memory): Reading | undefined => {
  const at = messages.findIndex((message) => summary.test(textOf(recordFields(message).content)));
  if (at < 0 || recordFields(messages[at]).id === memory.summary) return undefined;
  let next: Memory = {};
  const events = messages.slice(at).flatMap((message) => {
    const fields = recordFields(message);
    const read = messageOf({ ...fields, id: fields.id ?? "" }, next);
    next = read.next ?? next;
    return read.events;
  });
  return { events, compacts: { keeps: [] }, ends: true, next: { summary: next.summary } };
};

/** Of the edits, these change what the model sees: a rewind, a compression, and the removal of an unanswered prompt. */
const editOf = ({ $rewindTo, $patch, $set }: ReturnType<typeof recordFields>, memory: Memory): Reading => {
  if (memory.copying) return { events: [], next: { ...memory, prompt: undefined, copying: undefined } };
  const { messages } = patchFields($set);
  const compression = messages && compressionIn(messages, memory);
  if (compression) return compression;
  const removed = messages
    ? !messages.some((message) => recordFields(message).id === memory.prompt)
    : patchFields($patch).removeIds?.includes(memory.prompt);
  const retracts = $rewindTo ?? (removed ? memory.prompt : undefined);
  return retracts ? { events: [], retracts, ends: true, next: { summary: memory.summary } } : bookkeeping;
};

export const parse: RecordParser = (value, _file, remembered) => {
  const [fields, memory] = [recordFields(value), memoryFields(parseJson(remembered ?? "{}"))];
  const { id, type } = fields;
  const { next, ...record } = id && type ? messageOf({ ...fields, id }, memory) : editOf(fields, memory);
  return next ? { ...record, memory: JSON.stringify(next) } : record;
};
