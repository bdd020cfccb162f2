import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { AgitError } from "../errors.ts";
import { keepInheritedLocked } from "../files/main.ts";
import { concatBytes, mebibyte } from "../log/bytes.ts";
import { retryOnConflict } from "../log/codec.ts";
import { Digest } from "../log/digest.ts";
import { keptRepository, type RepositoryKeeper } from "../projection/keeper.ts";
import { readLedger, writeLedger } from "../projection/ledger.ts";
import type { Progress } from "../projection/project.ts";
import { type Projecting, withdrawRenamed, writeStreams } from "../projection/write.ts";
import { appendEntries } from "../sessions/append.ts";
import { addAnchors, directoryVersion, freeName, openSession, reregisterSession } from "../sessions/directory.ts";
import { automaticName } from "../sessions/names.ts";
import { newStream, readSession, type Session } from "../sessions/session.ts";
import type { Location, NewEntry } from "../sessions/stored-entry.ts";
import type { Chain } from "./chains.ts";
import { type Displaced, giveWay } from "./give-way.ts";
import type { Graph } from "./graph.ts";
import { type Objects, ownObjects } from "./objects.ts";
import type { Intake } from "./intake.ts";
import { linksOf, type Verified } from "./verify.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Projecting | Objects | RepositoryKeeper>;

export interface Gain {
  readonly name: string;
  readonly stream: string;
  readonly isNew: boolean;
  readonly entries: number;
  readonly turns: number;
}

export interface Entered {
  readonly gains: ReadonlyArray<Gain>;
  readonly displaced: ReadonlyArray<Displaced>;
}

const batchSize = 8 * mebibyte;

/** A chain on its way into its stream. */
interface Filling {
  readonly chain: Chain;
  end: Location;
  session?: Session;
}

/** For each commit, the client's id for the first prompt of its line. */
const firstPrompts = ({ nodes }: Graph): Map<string, string | undefined> => {
  const first = new Map<string, string | undefined>();
  for (const { commit, parents, entry } of nodes.values()) {
    first.set(commit, first.get(parents[0] ?? "") ?? (entry.kind === "turn" ? entry.opens : undefined));
  }
  return first;
};

const historyName = ({ nodes }: Chain): string => {
  const turn = nodes.map(({ entry }) => entry).find((entry) => entry.kind === "turn");
  return `history/${automaticName(turn?.subject ?? "", turn?.native.id ?? nodes[0]?.entry.id ?? "")}`;
};

/** Opens or renames the chain's session, and lets a client's transcript of it be recognised. */
const sessionFor = Effect.fnUntraced(function* (
  { chain, end: { stream } }: Filling,
  base: Location | undefined,
  firstPrompt: string | undefined,
): Step<Session> {
  const natives = chain.nodes.flatMap(({ entry }) => ("native" in entry && entry.native ? [entry.native.id] : []));
  const anchors = [...new Set([...natives, ...(firstPrompt ? [firstPrompt] : [])])];
  const known = chain.onto && (yield* readSession(stream));
  if (!known) {
    const seenAt = yield* directoryVersion;
    const naming =
      chain.branch === undefined
        ? { name: yield* freeName(historyName(chain)), unnamed: true }
        : { name: chain.branch };
    return yield* openSession({ ...naming, stream, base, bindings: [] }, seenAt, anchors);
  }
  yield* addAnchors(stream, anchors);
  if (chain.branch === undefined || chain.branch === known.name) return known;
  const renamed = yield* reregisterSession({ ...known, name: chain.branch, automatic: false, unnamed: false });
  yield* withdrawRenamed([stream]);
  return renamed;
}, retryOnConflict);

/**
 * Appends verified commits to the log, parents first, and then notes them as projected. After a crash the projection
 * writes the same commits again, and the next call takes the rest. The caller holds the repository's lock.
 */
export const enterChains = Effect.fnUntraced(function* (
  { chains, graph, holdings, tips }: Intake,
  onProgress: Progress = () => Effect.void,
): Step<Entered> {
  const objects = yield* ownObjects;
  const digest = yield* Digest;
  const places = new Map(holdings.places);
  const steps = new Map<string, { readonly node: Verified; readonly filling: Filling; readonly blobs: number }>();
  const displaced: Array<Displaced> = [];
  const fillings: Array<Filling> = [];
  for (const chain of chains) {
    const { branch, onto, nodes } = chain;
    const end = { stream: onto?.session.stream ?? newStream(digest), version: onto?.length ?? 0 };
    const filling = { chain, end };
    fillings.push(filling);
    for (const [index, node] of nodes.entries()) {
      places.set(node.commit, { stream: end.stream, version: end.version + index + 1 });
      steps.set(node.commit, { node, filling, blobs: node.parts.flat().length });
    }
    if (branch === undefined || branch === onto?.session.name) continue;
    displaced.push(...(yield* giveWay(graph, { branch, tip: tips.get(branch) ?? "", heir: end.stream })));
  }

  const inherited = new Set(
    [...steps.values()].flatMap(({ node }) => (node.parents.length === 0 && node.entry.inherits) || []),
  );
  yield* Effect.forEach(inherited, keepInheritedLocked);

  const prompts = firstPrompts(graph);
  const open = Effect.fnUntraced(function* (filling: Filling): Step<Session> {
    const { after = "", nodes } = filling.chain;
    return (filling.session ??= yield* sessionFor(filling, places.get(after), prompts.get(nodes.at(-1)?.commit ?? "")));
  });
  const ordered = [...graph.nodes.keys()].flatMap((commit) => steps.get(commit) ?? []);
  let [next, batchBytes] = [0, 0];
  let batch: Array<NewEntry> = [];
  const blobs: Array<Uint8Array> = [];
  /** Appends each entry whose blobs have all come. */
  const advance = Effect.gen(function* () {
    for (let step; (step = ordered[next]) && step.blobs <= blobs.length;) {
      const { node, filling } = step;
      const contents = node.parts.map((chunks) => ({ bytes: concatBytes(blobs.splice(0, chunks.length)) }));
      batch.push({ entry: node.entry, contents, fetched: true, links: linksOf(node, places) });
      batchBytes += contents.reduce((sum, { bytes }) => sum + bytes.length, 0);
      if (ordered[++next]?.filling === filling && batchBytes < batchSize) continue;
      yield* open(filling);
      filling.end = yield* appendEntries(filling.end, batch);
      [batch, batchBytes] = [[], 0];
      yield* onProgress(next, ordered.length);
    }
  });
  yield* advance;
  yield* Stream.runForEach(
    objects.contents(ordered.flatMap(({ node }) => node.parts.flat().map(({ id }) => id))),
    (blob) =>
      Effect.andThen(
        Effect.sync(() => blobs.push(blob)),
        advance,
      ),
  );

  const gains: Array<Gain> = [];
  const commitsByStream = new Map<string, Array<string>>();
  const moves = new Map<string, string>();
  for (const filling of fillings) {
    const { name, stream } = yield* open(filling);
    const { onto, nodes } = filling.chain;
    const turns = nodes.filter(({ entry }) => entry.kind === "turn").length;
    gains.push({ name, stream, isNew: name !== onto?.session.name, entries: nodes.length, turns });
    const commits = [...(onto?.commits ?? []), ...nodes.map(({ commit }) => commit)];
    commitsByStream.set(stream, commits);
    const tip = commits.at(-1);
    if (tip) moves.set(`refs/heads/${name}`, tip);
  }
  if (moves.size > 0) yield* (yield* keptRepository).moveRefs(moves);
  for (const { name, stream } of gains) {
    const masks = (yield* readLedger(stream))?.masks ?? 0;
    yield* writeLedger(stream, { branch: name, masks, commits: commitsByStream.get(stream)?.join("") ?? "" });
  }
  yield* writeStreams(displaced.map(({ stream }) => stream));
  return { gains, displaced };
});
