import { randomBytes } from "node:crypto";
import type { Image } from "../../../core/events/event.ts";
import type { HistoryTurn, Materialized } from "../../../core/runtime/runtime.ts";
import { subjectOf } from "../../../core/sessions/names.ts";
import { type Answer, argumentsOf, isBlank, type Limits, portable, type Told } from "../writing/portable.ts";
import { rowId, sessionInfo } from "./rows.ts";

const limits: Limits = {
  // The least that any of its providers takes.
  toolNameLength: 64,
  hasNamespaces: false,
  imageBase64Length: 5 * 1024 * 1024,
  takesSeal: () => false,
};

export interface Model {
  readonly providerID: string;
  readonly modelID: string;
}

const fileParts = (images: ReadonlyArray<Image> = []): Array<object> =>
  images.map(({ mediaType, base64 }) => ({ type: "file", mime: mediaType, url: `data:${mediaType};base64,${base64}` }));

const toldParts = (told: Told): Array<object> => [
  ...(isBlank(told.text) ? [] : [{ type: "text", text: told.text, synthetic: told.kind !== "prompt" }]),
  ...fileParts(told.kind === "prompt" ? told.images : []),
];

const saidParts = ({ said, results }: Answer, time: number, own: (part: object) => object): Array<object> => {
  const resultOf = new Map(results.map((result) => [result.callId, result]));
  return said.map((each) => {
    if (each.kind !== "call") return { type: "text", text: each.text };
    const { text = "", failed, images } = resultOf.get(each.callId) ?? {};
    const outcome = failed
      ? { status: "error", error: text }
      : { status: "completed", output: text, title: "", metadata: {}, attachments: fileParts(images).map(own) };
    const state = { ...outcome, input: argumentsOf(each.input), time: { start: time, end: time } };
    return { type: "tool", tool: each.tool, callID: each.callId, state };
  });
};

/** A new session in the form that `opencode import` takes. */
export const exportOf = (
  history: ReadonlyArray<HistoryTurn>,
  cwd: string,
  model: Model,
): Omit<Materialized, "session"> & { readonly sessionID: string; readonly document: object } => {
  const { turns, dropped } = portable(history, limits);
  const steps = turns.flatMap((turn) => turn.steps);
  const suffix = randomBytes(7).toString("hex");
  let count = 0;
  // OpenCode sorts by id, and the ids that it makes later must come after these.
  const newId = (kind: string): string => `${kind}_${(count++).toString(16).padStart(12, "0")}${suffix}`;
  const sessionID = newId("ses");
  // It also sorts by time, so each message has a millisecond of its own.
  const start = Date.now() - steps.length;
  let parentID: string | undefined;
  const messages = steps.map((step, at) => {
    const [id, created] = [newId("msg"), start + at];
    const own = (part: object): object => ({ id: newId("prt"), sessionID, messageID: id, ...part });
    const common = { id, sessionID, agent: "build" };
    if (step.kind !== "answer") {
      parentID = id;
      return { info: { ...common, role: "user", time: { created }, model }, parts: toldParts(step).map(own) };
    }
    const info = {
      ...common,
      ...model,
      role: "assistant",
      time: { created, completed: created },
      parentID: parentID ?? id,
      mode: "build",
      path: { cwd, root: cwd },
      cost: 0,
      tokens: { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } },
      finish: step.results.length > 0 ? "tool-calls" : "stop",
    };
    return { info, parts: saidParts(step, created, own).map(own) };
  });
  const records = steps.map((step, at) => ({
    id: rowId(start + at, 0),
    events: (step.kind === "answer" ? [...step.said, ...step.results] : [step]).map((event) => event.at),
  }));
  const title = subjectOf(steps.find((step): step is Told => step.kind === "prompt")?.text ?? "") || "New session";
  return { sessionID, records, dropped, document: { info: sessionInfo(sessionID, title, cwd, start), messages } };
};
