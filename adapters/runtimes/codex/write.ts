import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Image } from "../../../core/events/event.ts";
import type { HistoryTurn, WrittenRecord } from "../../../core/runtime/runtime.ts";
import { type Answer, argumentsOf, isBlank, type Limits, portable, type Said, type Told } from "../writing/portable.ts";
import { type Draft, wellFormedJson } from "../writing/transcript.ts";
import { codexHome, name } from "./home.ts";
import { configuredProvider } from "./provider.ts";
import { shownCall, shownCompaction, shownPrompt, shownReply } from "./shown.ts";

const limits: Limits = {
  toolNameLength: 64,
  hasNamespaces: true,
  imageBase64Length: 20_000_000,
  takesSeal: ({ runtime }) => runtime === name,
};

/** An item for the model, or one for the UI. */
type Line = { readonly sent: object; readonly at: number } | { readonly shown: object };

const inputParts = (text: string, images: ReadonlyArray<Image> = []): Array<object> => [
  ...(isBlank(text) ? [] : [{ type: "input_text", text }]),
  ...images.map(({ mediaType, base64 }) => ({ type: "input_image", image_url: `data:${mediaType};base64,${base64}` })),
];

/** How Codex tells a typed prompt from other text in the user's role. */
const contentKinds = {
  prompt: "user.text",
  summary: "compaction.summary",
  interrupt: "generic.turn_aborted",
  context: "agit.context",
} as const;

const toldLines = (told: Told): Array<Line> => {
  const { at } = told;
  if (told.kind === "summary" && told.seal) {
    return [{ sent: { type: "compaction", encrypted_content: told.seal.value }, at }, { shown: shownCompaction() }];
  }
  const content = inputParts(told.text, told.kind === "prompt" ? told.images : []);
  const passthrough = { content_item_kinds: content.map(() => contentKinds[told.kind]) };
  const sent = { type: "message", role: "user", content, internal_chat_message_metadata_passthrough: passthrough };
  if (told.kind === "prompt") return [{ sent, at }, { shown: shownPrompt(told.text) }];
  return told.kind === "summary" ? [{ sent, at }, { shown: shownCompaction() }] : [{ sent, at }];
};

const saidLines = (said: Said, phase: string): Array<Line> => {
  const { at } = said;
  if (said.kind === "reply") {
    const sent = { type: "message", role: "assistant", phase, content: [{ type: "output_text", text: said.text }] };
    return [{ shown: shownReply(said.text) }, { sent, at }];
  }
  if (said.kind === "thinking") {
    const summary = isBlank(said.text) ? [] : [{ type: "summary_text", text: said.text }];
    return [{ sent: { type: "reasoning", summary, encrypted_content: said.seal.value }, at }];
  }
  const { callId: call_id, tool, namespace, input } = said;
  const sent =
    typeof input === "string"
      ? { type: "custom_tool_call", call_id, name: tool, namespace, input }
      : { type: "function_call", call_id, name: tool, namespace, arguments: wellFormedJson(argumentsOf(input)) };
  return [{ sent, at }];
};

const answerLines = ({ said, results }: Answer, cwd: URL): Array<Line> => [
  ...said.flatMap((item) => saidLines(item, results.length > 0 ? "commentary" : "final_answer")),
  ...said
    .filter((item) => item.kind === "call")
    .flatMap((call, index) => {
      const result = results[index];
      if (!result) return [];
      const type = typeof call.input === "string" ? "custom_tool_call_output" : "function_call_output";
      const output = result.images?.length ? inputParts(result.text, result.images) : result.text;
      return [{ shown: shownCall(call, result, cwd) }, { sent: { type, call_id: call.callId, output }, at: result.at }];
    }),
];

/** Codex files a session under the local time at which it began. */
const rolloutPath = (now: Date, id: string): string => {
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
  return join(
    codexHome(),
    "sessions",
    ...local.slice(0, 10).split("-"),
    `rollout-${local.replaceAll(":", "-")}-${id}.jsonl`,
  );
};

export const draft = (history: ReadonlyArray<HistoryTurn>, folder: string): Draft => {
  const { turns, dropped } = portable(history, limits);
  const cwd = realpathSync.native(folder);
  const cwdUrl = pathToFileURL(cwd);
  const id = randomUUID();
  const now = new Date();
  const meta = {
    id,
    timestamp: now.toISOString(),
    cwd,
    originator: "agit",
    // The release whose format this is.
    cli_version: "0.177.4",
    source: "cli",
    model_provider: configuredProvider(codexHome()),
    history_mode: "paginated",
  };
  const emit: Draft["emit"] = (write) => {
    const written: Array<WrittenRecord> = [];
    const add = (timestamp: string, type: string, payload: object, ...events: ReadonlyArray<number>): void => {
      write({ timestamp, ordinal: written.length, type, payload });
      written.push({ id: `${id}:${written.length}`, events });
    };
    add(meta.timestamp, "session_meta", meta);
    for (const { time, steps } of turns.filter((turn) => turn.steps.length > 0)) {
      const timestamp = new Date(time).toISOString();
      const turn_id = randomUUID();
      add(timestamp, "event_msg", { type: "task_started", turn_id });
      for (const line of steps.flatMap((step) =>
        step.kind === "answer" ? answerLines(step, cwdUrl) : toldLines(step),
      )) {
        if ("sent" in line) add(timestamp, "response_item", line.sent, line.at);
        else add(timestamp, "event_msg", { type: "item_completed", thread_id: id, turn_id, item: line.shown });
      }
      add(timestamp, "event_msg", { type: "task_complete", turn_id });
    }
    return written;
  };
  return { path: rolloutPath(now, id), dropped, emit };
};
