import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { Image } from "../../../core/events/event.ts";
import type { HistoryTurn, WrittenRecord } from "../../../core/runtime/runtime.ts";
import {
  type Answer,
  argumentsOf,
  type EventOf,
  isBlank,
  type Limits,
  portable,
  type Said,
  type Told,
} from "../writing/portable.ts";
import type { Draft } from "../writing/transcript.ts";
import { name, projectsFolder } from "./home.ts";

const limits: Limits = {
  toolNameLength: 128,
  hasNamespaces: false,
  imageBase64Length: 5 * 1024 * 1024,
  // Claude Code sends thinking only to the model that the record names.
  takesSeal: ({ runtime, model }) => runtime === name && model !== undefined,
};

const folderNameLength = 200;

/** Claude Code's name for the folder that holds a project's transcripts. */
const projectFolder = (cwd: string): string => {
  const dashed = cwd.replace(/[^A-Za-z0-9]/g, "-");
  if (dashed.length <= folderNameLength) return dashed;
  const hash = cwd.split("").reduce((sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0, 0);
  return `${dashed.slice(0, folderNameLength)}-${Math.abs(hash).toString(36)}`;
};

const contentOf = (text: string, images: ReadonlyArray<Image> = []): string | Array<object> =>
  images.length === 0
    ? text
    : [
        ...(isBlank(text) ? [] : [{ type: "text", text }]),
        ...images.map(({ mediaType, base64 }) => ({
          type: "image",
          source: { type: "base64", media_type: mediaType, data: base64 },
        })),
      ];

const user = (content: string | Array<object>, marks?: object): object => ({
  type: "user",
  isSidechain: false,
  message: { role: "user", content },
  ...marks,
});

const toldRecord = (told: Told): object => {
  switch (told.kind) {
    case "prompt":
      return user(contentOf(told.text, told.images), {
        promptId: randomUUID(),
        promptSource: "typed",
        origin: { kind: "human" },
      });
    case "summary":
      // No compaction boundary goes before it: whatever precedes it in the history must stay in context.
      return user(told.text, { isCompactSummary: true });
    case "context":
      return user(told.text, { isMeta: true });
    case "interrupt":
      return user([
        {
          type: "text",
          text: told.text.startsWith("[Request interrupted by user") ? told.text : "[Request interrupted by user]",
        },
      ]);
  }
};

const saidBlock = (said: Said): object => {
  switch (said.kind) {
    case "reply":
      return { type: "text", text: said.text };
    case "thinking":
      return { type: "thinking", thinking: said.text, signature: said.seal.value };
    case "call":
      return { type: "tool_use", id: said.callId, name: said.tool, input: argumentsOf(said.input) };
  }
};

const resultBlock = ({ callId, text, images = [], failed }: EventOf<"result">): object => ({
  type: "tool_result",
  tool_use_id: callId,
  // The API refuses a failure with no content.
  content: contentOf(failed && isBlank(text) && images.length === 0 ? "(no output)" : text, images),
  is_error: failed,
});

const saidRecord = ({ said, results }: Answer): object => ({
  type: "assistant",
  isSidechain: false,
  message: {
    id: `msg_${randomUUID().replaceAll("-", "")}`,
    type: "message",
    role: "assistant",
    model: said.find((block) => block.kind === "thinking")?.seal.model,
    content: said.map(saidBlock),
    stop_reason: results.length > 0 ? "tool_use" : "end_turn",
  },
});

export const draft = (history: ReadonlyArray<HistoryTurn>, folder: string): Draft => {
  const { turns, dropped } = portable(history, limits);
  const cwd = realpathSync.native(folder);
  const sessionId = randomUUID();
  const emit: Draft["emit"] = (write) => {
    const written: Array<WrittenRecord> = [];
    const link = (record: object, timestamp: string, events: ReadonlyArray<Pick<Told, "at">> = []): void => {
      const uuid = randomUUID();
      write(Object.assign(record, { uuid, parentUuid: written.at(-1)?.id ?? null, timestamp, cwd, sessionId }));
      written.push({ id: uuid, events: events.map(({ at }) => at) });
    };
    for (const { time, steps } of turns) {
      const timestamp = new Date(time).toISOString();
      for (const step of steps) {
        if (step.kind === "answer") {
          link(saidRecord(step), timestamp, step.said);
          for (const result of step.results) link(user([resultBlock(result)]), timestamp, [result]);
        } else link(toldRecord(step), timestamp, [step]);
      }
    }
    // Claude Code resumes no empty file, and does not send this note.
    if (written.length === 0) {
      link(
        { type: "system", subtype: "informational", level: "info", content: "A new session" },
        new Date().toISOString(),
      );
    }
    return written;
  };
  return { path: join(projectsFolder(), projectFolder(cwd), `${sessionId}.jsonl`), dropped, emit };
};
