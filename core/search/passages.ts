// What of an entry can be found. The index keeps only where each passage is; its text is read from the log again.
import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import { type Event, isCarried } from "../events/event.ts";
import { maskEvent } from "../events/mask-event.ts";
import { toText } from "../log/bytes.ts";
import { readReasoning } from "../reasoning/reasoning-commit.ts";
import { currentMasking, type Masking } from "../secrets/masks.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { isRecorded, runtimeOf, turnNumber } from "../sessions/entry.ts";
import {
  eventsBefore,
  type PlacedRecord,
  type ReadError,
  type Reading,
  readPlacedRecords,
} from "../sessions/records.ts";
import { readParts, type StoredEntry } from "../sessions/stored-entry.ts";
import { isSubAgent, readSubAgents, turnAt } from "../sessions/sub-agents.ts";

export const passageKinds = ["prompt", "reply", "tool", "output", "thought", "thinking", "summary"] as const;
export type PassageKind = (typeof passageKinds)[number];

export interface Spot {
  /** Which of the entry's parts: its transcript, which is the first, or a sub-agent's. */
  readonly part: number;
  /** The bytes of that part that must be parsed to get it: as a rule, one record. */
  readonly start: number;
  readonly end: number;
  /** Which of their events, or of the entry's thoughts. */
  readonly at: number;
  /** The event's number in its turn. */
  readonly number: number;
}

export interface Passage extends Spot {
  readonly kind: PassageKind;
  readonly text: string;
}

/** What an entry adds to one turn. All of it is masked. */
export interface EntryText {
  /** 0 when the entry is part of no turn. */
  readonly turn: number;
  readonly time: number;
  readonly runtime: string;
  readonly files: ReadonlyArray<string>;
  readonly passages: ReadonlyArray<Passage>;
}

type Step<A> = Effect.fn.Return<A, ReadError, Reading | Secrets>;

const kindOfEvent = {
  prompt: "prompt",
  reply: "reply",
  thinking: "thinking",
  summary: "summary",
  call: "tool",
  result: "output",
  context: "output",
  error: "output",
  interrupt: undefined,
} as const;

// oxlint-disable-next-line no-control-regex
const colourCode = /\x1b\[[\d;]*[A-Za-z]/g;

/** Tidying may join what a colour code had split, so the result is masked again. */
export const readable = (text: string, masking: Masking): string => {
  const masked = masking.text(text);
  const tidy = masked.replaceAll(colourCode, "").normalize("NFC");
  return tidy === masked ? masked : masking.text(tidy);
};

/** In JSON, the `n` of a line's end would be part of the next line's first word. */
const valuesIn = (input: unknown): string =>
  typeof input === "object"
    ? Object.values(input ?? {})
        .map(valuesIn)
        .join("\n")
    : String(input ?? "");

const textOfEvent = (event: Event, masking: Masking): string =>
  readable(event.kind === "call" ? `${event.tool} ${valuesIn(maskEvent(event, masking).input)}` : event.text, masking);

const pathKeys = ["file_path", "filePath", "absolute_path", "notebook_path", "path"];

const filesIn = ({ record }: PlacedRecord): Array<string> => {
  const { events, edits = [] } = record.echoes ?? record;
  const inputs = events.flatMap((event) =>
    event.kind === "call" && Predicate.isObject(event.input) ? [event.input] : [],
  );
  return [...edits.map(({ path }) => path), ...inputs.flatMap((input) => pathKeys.map((key) => input[key]))].filter(
    Predicate.isString,
  );
};

/** What an agent recalled through agit is a copy, and its query would find itself. */
const isRecall = ({ namespace = "", tool }: Extract<Event, { kind: "call" }>): boolean =>
  /^(?:mcp_+)?agit_/.test(namespace ? `${namespace}_` : tool);

/** `before` is how many events of the turn precede these records. */
const passagesIn = (
  records: ReadonlyArray<PlacedRecord>,
  part: number,
  before: number,
  masking: Masking,
): Array<Passage> => {
  const passages: Array<Passage> = [];
  const recalls = new Set<string>();
  let number = before;
  // From where a parser begins to remember, a record makes sense only after those before it.
  let [start, at, remembers] = [0, -1, false];
  for (const { record, end, ...placed } of records) {
    if (!remembers) [start, at] = [placed.start, -1];
    remembers ||= record.memory !== undefined;
    for (const event of record.events) {
      number++;
      at++;
      if (event.kind === "call" && isRecall(event)) recalls.add(event.callId);
      const repeats = isCarried(event) || ("callId" in event && recalls.has(event.callId));
      const kind = kindOfEvent[event.kind];
      if (kind && !repeats) passages.push({ kind, part, start, end, at, number, text: textOfEvent(event, masking) });
    }
  }
  return passages;
};

type Found = Omit<EntryText, "runtime">;

const recordedText = Effect.fnUntraced(function* (stored: StoredEntry, masking: Masking): Step<Found> {
  const records = yield* readPlacedRecords(stored);
  const before = records.some(({ record }) => record.events.length > 0) ? yield* eventsBefore(stored) : 0;
  return {
    turn: turnNumber(stored.entry),
    time: stored.entry.time,
    passages: passagesIn(records, 0, before, masking),
    files: records.flatMap(filesIn),
  };
});

/** A task belongs to the turn that gave it. To that turn, all that a sub-agent is told and says is a tool's text. */
const subAgentText = Effect.fnUntraced(function* (stored: StoredEntry, masking: Masking): Step<Array<Found>> {
  const found: Array<Found> = [];
  for (const { part, records } of yield* readSubAgents(stored)) {
    const all = records();
    const passages = passagesIn(all, part, 0, masking).map((each): Passage => ({
      ...each,
      kind: each.kind === "tool" || each.kind === "prompt" ? "tool" : "output",
    }));
    const tasks = Arr.isArrayNonEmpty(all) ? Arr.groupWith(all, ({ record }) => record.opens === undefined) : [];
    for (const task of tasks) {
      const time = task.find(({ record }) => record.time !== undefined)?.record.time ?? stored.entry.time;
      found.push({
        turn: yield* turnAt(stored, time),
        time,
        passages: passages.filter(({ end }) => end > task[0].start && end <= Arr.lastNonEmpty(task).end),
        files: task.flatMap(filesIn),
      });
    }
  }
  return found;
});

const notedText = Effect.fnUntraced(function* (stored: StoredEntry, masking: Masking): Step<Found> {
  const noted = (kind: PassageKind, texts: ReadonlyArray<string>, files: ReadonlyArray<string> = []): Found => ({
    turn: 0,
    time: stored.entry.time,
    passages: texts.map((text, at) => ({
      kind,
      part: 0,
      start: 0,
      end: 0,
      at,
      number: 0,
      text: readable(text, masking),
    })),
    files,
  });
  if (stored.entry.kind === "merge") {
    const summaries = (yield* readParts(stored)).filter(({ part }) => part.role === "summary");
    return noted(
      "summary",
      summaries.map(({ bytes }) => toText(bytes)),
    );
  }
  const body = stored.entry.kind === "reasoning" && !stored.entry.moved ? yield* readReasoning(stored) : undefined;
  if (!body) return noted("thought", []);
  return noted(
    "thought",
    [...body.thoughts.map(({ text }) => text), body.message],
    [...body.code.files.map(({ path }) => path), ...body.thoughts.flatMap(({ files }) => files)],
  );
});

/** A path as it is compared: one that ends in another, or has it as a folder, contains it. */
export const comparablePath = (path: string): string =>
  `/${path
    .normalize("NFC")
    .split(/[\\/]/)
    .filter((segment) => !/^\.{0,2}$/.test(segment))
    .join("/")}/`;

export const textOfEntry = Effect.fnUntraced(function* (stored: StoredEntry): Step<Array<EntryText>> {
  const masking = yield* currentMasking;
  const own = yield* (isRecorded(stored.entry) ? recordedText : notedText)(stored, masking);
  return [own, ...(yield* subAgentText(stored, masking))].map(({ files, passages, ...when }) => ({
    ...when,
    runtime: runtimeOf(stored.entry) ?? "",
    files: Array.from(new Set(files), (path) => comparablePath(masking.text(path))),
    passages: passages.filter(({ text }) => text !== ""),
  }));
});

/** One passage, with today's masks. */
export const textAt = Effect.fnUntraced(function* (
  stored: StoredEntry,
  { part, start, end, at }: Spot,
  masking: Masking,
): Step<string> {
  const textIn = (records: ReadonlyArray<PlacedRecord> = []): string => {
    const event = records.flatMap(({ record }) => record.events)[at];
    return event ? textOfEvent(event, masking) : "";
  };
  if (isSubAgent(stored.entry.parts[part]))
    return textIn((yield* readSubAgents(stored)).find((each) => each.part === part)?.records(start, end));
  if (isRecorded(stored.entry)) return textIn(yield* readPlacedRecords(stored, start, end));
  return (yield* notedText(stored, masking)).passages[at]?.text ?? "";
});
