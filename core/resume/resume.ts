import * as Effect from "effect/Effect";
import * as Equal from "effect/Equal";
import { inAgent, routeSession } from "../agents/agents.ts";
import { type AgentServices, Whereabouts } from "../agents/home.ts";
import { forkSession } from "../edit/fork.ts";
import { checkIsPoint, resolveSettled, type SettledRef } from "../edit/prepare.ts";
import { type AgitError, InvalidInput } from "../errors.ts";
import { projectSession } from "../projection/project.ts";
import { settleSession } from "../record/settle-session.ts";
import type { Resolving } from "../refs/current.ts";
import { type Client, type NativeSession, Runtime } from "../runtime/runtime.ts";
import { freeName, sessionNamed } from "../sessions/directory.ts";
import { endOf, lastEntry, lineOf } from "../sessions/line.ts";
import type { Session } from "../sessions/session.ts";
import { tags } from "../sessions/stored-entry.ts";
import { settle, type Settlement } from "../settle/settle.ts";
import { type Baseline, materializeView } from "./materialize.ts";
import { findContinuable } from "./native.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Resolving | AgentServices>;

export interface ResumeOptions {
  /** By default the one that the session was last in. */
  readonly runtime?: string | undefined;
  /** Resume a fork by this name. A turn's ref is always resumed as a fork. */
  readonly branch?: string | undefined;
}

export interface Resumption {
  readonly from: SettledRef;
  /** The branch that the client's next turns go on: `from`'s own, or a fork of it. */
  readonly session: Session;
  readonly client: Client;
  readonly native: NativeSession;
  /** Set when the VIEW was written out. Otherwise the client has it already, and goes on in its own file. */
  readonly baseline: Baseline | undefined;
}

const chosenClient = Effect.fnUntraced(function* (runtime: string): Effect.fn.Return<Client, InvalidInput, Runtime> {
  const { clients } = yield* Runtime;
  // People also call a client by its command.
  const client = clients.find(({ name, resumeCommand }) => [name, resumeCommand("")[0]].includes(runtime));
  if (client) return client;
  return yield* new InvalidInput({
    message: `There is no runtime ${runtime}.`,
    fix: `Choose one of ${clients.map(({ name }) => name).join(", ")}.`,
  });
});

/** The client that the session was last resumed in or gained a turn from, or else one that this machine has. */
const usualClient = Effect.fnUntraced(function* (session: Session): Step<Client> {
  const { clients } = yield* Runtime;
  const latest = yield* lastEntry(yield* lineOf(session), tags.kind("turn"));
  const since = latest?.stream === session.stream ? latest.version : 0;
  const runtime =
    session.bindings.findLast((binding) => binding.since >= since)?.runtime ??
    (latest?.entry.kind === "turn" ? latest.entry.native.runtime : undefined);
  const [usual] = runtime ? clients.filter(({ name }) => name === runtime) : [];
  return usual ?? (yield* Effect.filter(clients, ({ present }) => present))[0] ?? (yield* chosenClient("claude-code"));
});

/** The fork in which a turn is resumed. One that an earlier resume made, and that nothing has changed, serves again. */
const forkAtTurn = Effect.fnUntraced(function* (from: SettledRef): Step<Session> {
  const wanted = `${from.branch}-at-${from.turn}`;
  const earlier = yield* sessionNamed(wanted);
  const unused = earlier && Equal.equals(earlier.base, endOf(from.line)) && endOf(yield* lineOf(earlier)).version === 1;
  if (!unused) return yield* forkSession(from, yield* freeName(wanted));
  // Its client may have added a turn that no hook has booked.
  const settlements = yield* settleSession(earlier);
  const used = settlements.some(({ newEntries, held }) => newEntries > 0 || held === "turn");
  return used ? yield* forkSession(from, yield* freeName(wanted)) : earlier;
});

const prepare = Effect.fnUntraced(function* (
  from: SettledRef,
  chosen: Client | undefined,
  branch: string | undefined,
): Step<Resumption> {
  const forks = branch !== undefined || from.turn !== undefined;
  const session = !forks ? from.session : yield* branch === undefined ? forkAtTurn(from) : forkSession(from, branch);
  const client = chosen ?? (yield* usualClient(session));
  const { folder } = yield* Whereabouts;
  const own = yield* findContinuable(session, client, folder);
  // The client that was left may never end its turn, and the new one must know what was done in it.
  if (!own && !forks && from.inFlight) yield* settleSession(session, { sessionEnded: true });
  const { native, baseline } = own
    ? { native: own, baseline: undefined }
    : yield* materializeView(session, client, folder);
  yield* routeSession(native, from.agent);
  yield* projectSession(session.stream);
  return { from, session, client, native, baseline };
});

/** Gives a client a session that holds exactly a ref's VIEW, and whose next turns are booked on that branch. */
export const resume = Effect.fnUntraced(function* (
  ref: string,
  { runtime, branch }: ResumeOptions = {},
): Effect.fn.Return<Resumption, AgitError, Resolving> {
  const chosen = runtime === undefined ? undefined : yield* chosenClient(runtime);
  const from = yield* resolveSettled(ref);
  yield* checkIsPoint(from);
  return yield* inAgent(from.agent, prepare(from, chosen, branch));
});

/** Books what a client added before it exited, which is all the recording that a machine without hooks gets. */
export const settleResumed = Effect.fnUntraced(function* ({
  from,
  client,
  native,
}: Resumption): Effect.fn.Return<Settlement | undefined, AgitError, Resolving> {
  const left = yield* client.find(native.nativeId);
  if (!left) return undefined;
  const settlement = yield* inAgent(from.agent, settle(left, { fork: true }));
  if (settlement.session) yield* inAgent(from.agent, projectSession(settlement.session.stream));
  return settlement;
});
