import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { Image } from "../../../core/events/event.ts";
import type { HistoryTurn, WrittenRecord } from "../../../core/runtime/runtime.ts";
import { type Answer, argumentsOf, isBlank, type Limits, portable, type Told } from "../writing/portable.ts";
import type { Draft } from "../writing/transcript.ts";
import { fileStem } from "./head.ts";
import { claimProject, projectHash } from "./projects.ts";

const limits: Limits = {
  toolNameLength: 64,
  hasNamespaces: false,
  imageBase64Length: 7 * 1024 * 1024,
  takesSeal: () => false,
};

const imageParts = (images: ReadonlyArray<Image> = []): Array<object> =>
  images.map(({ mediaType, base64 }) => ({ inlineData: { mimeType: mediaType, data: base64 } }));

/** On resume the client drops what looks like one of its commands. A zero-width space keeps it. */
const kept = (text: string): string => (/^\s*(?:[/?]|<(?:session|hook)_context>)/.test(text) ? `\u200B${text}` : text);

const toldMessage = (told: Told): object => ({
  type: "user",
  content: [
    ...(isBlank(told.text) ? [] : [{ text: kept(told.text) }]),
    ...imageParts(told.kind === "prompt" ? told.images : []),
  ],
});

const responsesOf = ({ said, results }: Answer): Array<Array<object>> => {
  const tools = new Map(said.flatMap((each) => (each.kind === "call" ? [[each.callId, each.tool] as const] : [])));
  return results.map(({ callId, text, failed, images }) => [
    {
      functionResponse: { id: callId, name: tools.get(callId), response: failed ? { error: text } : { output: text } },
    },
    ...imageParts(images),
  ]);
};

const saidMessage = ({ said, results }: Answer, responses: ReadonlyArray<Array<object>>): object => ({
  type: "gemini",
  content: said.flatMap((each) => (each.kind === "reply" ? [{ text: each.text }] : [])),
  toolCalls: said
    .filter((each) => each.kind === "call")
    .map(({ callId, tool, input }, at) => ({
      id: callId,
      name: tool,
      args: argumentsOf(input),
      status: results[at]?.failed ? "error" : "success",
      result: responses[at],
    })),
});

export const draft = (history: ReadonlyArray<HistoryTurn>, folder: string): Draft => {
  const { turns, dropped } = portable(history, limits);
  const [cwd, sessionId, now] = [realpathSync.native(folder), randomUUID(), new Date()];
  const emit: Draft["emit"] = (write) => {
    const written: Array<WrittenRecord> = [];
    const add = (message: object, time: number, events: ReadonlyArray<Pick<Told, "at">>): void => {
      const id = randomUUID();
      write({ id, timestamp: new Date(time), ...message });
      written.push({ id, events: events.map(({ at }) => at) });
    };
    // The client deletes sessions that were last updated long ago.
    write({ sessionId, projectHash: projectHash(cwd), startTime: now, lastUpdated: now, kind: "main" });
    for (const { time, steps } of turns) {
      for (const step of steps) {
        if (step.kind === "answer") {
          const responses = responsesOf(step);
          add(saidMessage(step, responses), time, step.said);
          if (responses.length > 0) add({ type: "user", content: responses.flat() }, time, step.results);
        } else add(toldMessage(step), time, [step]);
      }
    }
    // It resumes no session in which nothing was said.
    if (written.length === 0) add({ type: "user", content: [{ text: "System: A new session." }] }, now.getTime(), []);
    return written;
  };
  return { path: join(claimProject(cwd), "chats", `${fileStem(sessionId, now.getTime())}.jsonl`), dropped, emit };
};
