import * as Effect from "effect/Effect";
import { Agent, type AgentServices } from "../agents/home.ts";
import type { Digest } from "../log/digest.ts";
import { allPendingIn } from "../reasoning/branches.ts";
import { formatRef } from "../refs/syntax.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { currentMasking } from "../secrets/masks.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { type Entry, mergeSummaryPath, runtimeOf } from "../sessions/entry.ts";
import type { ReadError } from "../sessions/records.ts";
import { readSession } from "../sessions/session.ts";
import { readEntries } from "../sessions/stored-entry.ts";
import { comparablePath, type PassageKind, readable, textAt } from "./passages.ts";
import type { Highlighter, Piece } from "./snippet.ts";
import { isSubAgent, openerOf } from "../sessions/sub-agents.ts";
import type { Candidate, IndexQuery } from "./text-index.ts";

/** All its text is masked. */
export interface Hit {
  /** An event, a sub-agent's turn or a merge's summary, with its agent. For a thought, its code commit, or `pending`. */
  readonly ref: string;
  readonly agent: string;
  readonly kind: PassageKind;
  readonly time: number;
  readonly snippet: ReadonlyArray<Piece>;
  /** The beginning of the turn's prompt, or of a commit's message. For a pending thought, its code branch. */
  readonly subject: string;
  /** These are set for a turn's text. */
  readonly session?: string | undefined;
  readonly turn?: number | undefined;
  readonly runtime?: string | undefined;
  /** It is in one of the turn's events, or else in the sub-agent's transcript of this name. */
  readonly event?: number | undefined;
  readonly subAgent?: string | undefined;
}

type Step<A> = Effect.fn.Return<A, ReadError, AgentServices | Runtime | Secrets | Digest>;

export const snippetText = ({ snippet }: Hit, mark: string = ""): string =>
  snippet.map(({ text, matched }) => (matched ? mark + text + mark : text)).join("");

/** The ref as it is typed in the agent's own project. */
export const localRef = ({ ref, agent }: Hit): string =>
  ref.startsWith(`${agent}@`) ? ref.slice(agent.length + 1) : ref;

const noteRef = (entry: Entry, agent: string, branch: string): string =>
  entry.kind === "reasoning" ? entry.commit.slice(0, 12) : formatRef({ agent, branch, path: mergeSummaryPath(entry) });

/**
 * Reads a candidate from the log, and matches it again under today's masks, so that no index can give a secret away.
 * Copies of a turn, in a client's fork or another agent, have one `identity`.
 */
export const hitAt = Effect.fnUntraced(function* (
  candidate: Candidate,
  highlight: Highlighter,
): Step<{ readonly hit: Hit; readonly identity: string } | undefined> {
  const { stream, version, kind, turn, time } = candidate;
  const [stored] = yield* readEntries(stream, { from: version, to: version });
  const session = (yield* readSession(stream))?.name;
  if (!stored || session === undefined) return undefined;
  const masking = yield* currentMasking;
  const text = yield* textAt(stored, candidate, masking);
  const snippet = highlight(text);
  if (!snippet) return undefined;
  const { name: agent } = yield* Agent;
  const part = stored.entry.parts[candidate.part];
  const subAgent = part && isSubAgent(part) ? masking.text(part.name) : undefined;
  const event = subAgent ? undefined : candidate.number;
  const entry = subAgent ? yield* openerOf(stored, turn) : stored.entry;
  const place =
    turn === 0
      ? { ref: noteRef(entry, agent, session) }
      : { ref: formatRef({ agent, branch: session, turn, event }), session, turn, event, subAgent };
  return {
    hit: { ...place, agent, kind, time, snippet, runtime: runtimeOf(entry), subject: masking.subject(entry.subject) },
    identity: `${entry.kind === "turn" ? entry.opens : entry.id} ${text}`,
  };
});

/** Pending thoughts are few and come and go, so they are not indexed. Latest first. */
export const pendingHits = Effect.fnUntraced(function* (
  clones: ReadonlyArray<string>,
  { kinds, runtime, since = 0, file }: IndexQuery,
  highlight: Highlighter,
): Step<Array<Hit>> {
  if (!kinds.includes("thought") || runtime !== undefined) return [];
  const [masking, { name: agent }] = [yield* currentMasking, yield* Agent];
  const hits: Array<Hit> = [];
  for (const { thought, branch } of (yield* Effect.forEach(clones, allPendingIn)).flat()) {
    const { text, time, files } = thought;
    const isAbout = file === undefined || files.some((path) => comparablePath(masking.text(path)).includes(file));
    const snippet = isAbout && time >= since && highlight(readable(text, masking));
    if (snippet) hits.push({ ref: "pending", agent, kind: "thought", time, snippet, subject: masking.text(branch) });
  }
  return hits.toSorted((a, b) => b.time - a.time);
});
