import * as Effect from "effect/Effect";
import type { NativeRecord } from "../runtime/record.ts";
import { readSubAgents } from "../sessions/sub-agents.ts";
import { isRecorded } from "../sessions/entry.ts";
import { lastEntry, lineAt } from "../sessions/line.ts";
import { type ReadError, type Reading, readRecords } from "../sessions/records.ts";
import { type StoredEntry, tags } from "../sessions/stored-entry.ts";

export interface Tokens {
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
}

/** Something that happened once, however many records tell of it. */
export interface Fact extends Partial<Tokens> {
  readonly kind: "turn" | "request" | "call";
  /** The same in each of those records. */
  readonly key: string;
  /** It is only a repeat, if a fact with this key is known. */
  readonly unless?: string | undefined;
  readonly time: number;
  /** The model, or a call's tool. Empty when unknown. */
  readonly name: string;
}

/** What is known before the first of some records. `turn` is what sets its ids apart from other turns'. */
interface Start {
  readonly turn: string;
  readonly time: number;
  readonly model: string | undefined;
}

const factsIn = (records: ReadonlyArray<NativeRecord>, start: Start, opened?: string): Array<Fact> => {
  const facts: Array<Fact> = [];
  let { turn, time, model = "" } = start;
  /** The turn before, until the model has answered in this one. */
  let previous: string | undefined;
  for (const record of records) {
    const { events, usage, ...about } = record.echoes ?? record;
    time = about.time ?? record.time ?? time;
    model = about.model ?? model;
    const next = record.opens === undefined ? undefined : (opened ?? record.opens);
    if (next && next !== turn) [previous, turn] = [turn, next];
    if (events.some(({ kind }) => kind === "reply" || kind === "call" || kind === "thinking")) previous = undefined;
    if (usage) {
      const { requestId, local, ...tokens } = usage;
      const unless = local && previous !== undefined ? `${previous} ${requestId}` : undefined;
      facts.push({
        kind: "request",
        key: local ? `${turn} ${requestId}` : requestId,
        unless,
        time,
        name: model,
        ...tokens,
      });
    }
    // A sub-agent's call may be both in its own file and echoed in its parent's, and only its request is the same in both.
    const scope = usage && !usage.local ? usage.requestId : turn;
    for (const event of events) {
      if (event.kind !== "call") continue;
      facts.push({ kind: "call", key: `${scope} call ${event.callId || facts.length}`, time, name: event.tool });
    }
  }
  return facts;
};

const modelIn = (records: ReadonlyArray<NativeRecord>): string | undefined =>
  records.find(({ model }) => model !== undefined)?.model;

const transcriptFacts = Effect.fnUntraced(function* (
  stored: StoredEntry,
): Effect.fn.Return<Array<Fact>, ReadError, Reading> {
  const { entry, stream, version } = stored;
  if (!isRecorded(entry)) return [];
  const { time } = entry;
  const records = yield* readRecords(stored);
  // Late records ride with the next entry, so a count that comes before the prompt is the earlier turn's.
  const looksBack = entry.kind === "tail" || records.some(({ usage }) => usage?.local);
  const before = looksBack
    ? yield* lastEntry(yield* lineAt({ stream, version: version - 1 }), tags.kind("turn"))
    : undefined;
  const turn = before?.entry.kind === "turn" ? before.entry.opens : entry.id;
  const model = modelIn(records) ?? (before && modelIn(yield* readRecords(before)));
  if (entry.kind === "tail") return factsIn(records, { turn, time, model }, turn);
  const opens = entry.opens || entry.id;
  return [
    { kind: "turn", key: `${opens} at ${time}`, time, name: model ?? "" },
    ...factsIn(records, { turn, time, model }, opens),
  ];
});

const subAgentFacts = (stored: StoredEntry): Effect.Effect<Array<Fact>, ReadError, Reading> =>
  Effect.map(readSubAgents(stored), (subAgents) =>
    subAgents.flatMap((subAgent) => {
      const records = subAgent.records().map(({ record }) => record);
      return factsIn(records, { turn: subAgent.name, time: stored.entry.time, model: modelIn(records) });
    }),
  );

/** What an entry adds to the counts. The history that a `copy` or `fork` repeats adds nothing. */
export const factsOfEntry = (stored: StoredEntry): Effect.Effect<Array<Fact>, ReadError, Reading> =>
  Effect.zipWith(transcriptFacts(stored), subAgentFacts(stored), (own, side) => own.concat(side));
