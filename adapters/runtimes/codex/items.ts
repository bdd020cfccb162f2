import type { Event } from "../../../core/events/event.ts";
import { parseJson } from "../../../core/log/codec.ts";
import { bookkeeping, type NativeRecord } from "../../../core/runtime/record.ts";
import { joinedText } from "../content.ts";
import { Anything, lenient, Text, typeOf } from "../lenient.ts";
import { callEdits } from "./edits.ts";
import { name } from "./home.ts";
import { imagesOfParts, message } from "./messages.ts";

const reasoningFields = lenient({ summary: Anything, content: Anything, encrypted_content: Text });
const callFields = lenient({
  id: Text,
  call_id: Text,
  name: Text,
  namespace: Text,
  arguments: Anything,
  input: Anything,
  action: Anything,
});
const outputFields = lenient({ call_id: Text, output: Anything, tools: Anything });
const agentMessageFields = lenient({ content: Anything, recipient: Text });

/** A summary that the vendor made, and handed back encrypted. */
const compaction = (item: unknown): NativeRecord => {
  const { encrypted_content: value } = reasoningFields(item);
  return value ? { events: [{ kind: "summary", text: "", seal: { runtime: name, value } }] } : bookkeeping;
};

const reasoning = (item: unknown): NativeRecord => {
  const { summary, content, encrypted_content: value } = reasoningFields(item);
  const text = joinedText(content) || joinedText(summary);
  if (value) return { events: [{ kind: "thinking", text, seal: { runtime: name, value } }] };
  return text ? { events: [{ kind: "thinking", text }] } : bookkeeping;
};

const call = (item: unknown, builtIn: string = ""): NativeRecord => {
  const { id, call_id, name: tool, namespace, arguments: given, input: free, action } = callFields(item);
  const input = typeof given === "string" ? (parseJson(given) ?? given) : (given ?? free ?? action);
  const event = { kind: "call", callId: call_id ?? id ?? "", tool: tool ?? builtIn, input: input ?? {} } as const;
  return { events: [namespace ? { ...event, namespace } : event], edits: callEdits(event.tool, input, event.callId) };
};

// Codex keeps no flag for failure, only the words in which it told the model.
const failure =
  /^(?:(?:(?:Chunk ID|Wall time): .*\n)*(?:Exit code: -?[1-9]|Process exited with code -?[1-9]|aborted)|Script failed|apply_patch verification failed|(?:patch|exec command) rejected|failed to parse function arguments|failed in sandbox)/;
const failureAsJson = /"metadata":\{"exit_code":-?[1-9][^{]*\}\}$/;

const output = (item: unknown): NativeRecord => {
  const { call_id, output: content, tools } = outputFields(item);
  const readable = typeof content === "string" || Array.isArray(content);
  const text = readable ? joinedText(content) : (JSON.stringify(content ?? tools) ?? "");
  const images = imagesOfParts(content);
  const failed = failure.test(text.slice(0, 200)) || failureAsJson.test(text.slice(-120));
  return {
    events: [{ kind: "result", callId: call_id ?? "", text, ...(images && { images }), ...(failed && { failed }) }],
  };
};

/** A message between agents. The task given to a sub-agent is the prompt of its own rollout. */
const agentMessage = (item: unknown): NativeRecord => {
  const { content, recipient } = agentMessageFields(item);
  const text = joinedText(content);
  const isTask = text.startsWith("Message Type: NEW_TASK") && recipient !== "/root";
  const event: Event = isTask ? { kind: "prompt", text } : { kind: "context", text };
  return text ? { events: [event], byUser: isTask || undefined } : bookkeeping;
};

/** The vendor runs the search and keeps its result, so there is no pair of call and result to show. */
const webSearch = (item: unknown): NativeRecord => {
  const { action } = callFields(item);
  return action ? { events: [{ kind: "context", text: `Web search: ${JSON.stringify(action)}` }] } : bookkeeping;
};

const readers = new Map<unknown, (item: unknown) => NativeRecord>([
  ["message", message],
  ["reasoning", reasoning],
  ["compaction", compaction],
  ["function_call", call],
  ["custom_tool_call", call],
  ["local_shell_call", (item) => call(item, "shell")],
  ["tool_search_call", (item) => call(item, "tool_search")],
  ["function_call_output", output],
  ["custom_tool_call_output", output],
  ["tool_search_output", output],
  ["web_search_call", webSearch],
  ["agent_message", agentMessage],
]);

/** One item of the history that Codex sends to the model. */
export const responseItem = (item: unknown): NativeRecord => readers.get(typeOf(item))?.(item) ?? bookkeeping;
