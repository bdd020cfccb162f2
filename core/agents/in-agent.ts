// The use cases for a program that has one agent open. The commands choose an agent and ask before they act; these don't.
import * as Effect from "effect/Effect";
import { type Erasing, finishForgetting, forget as carryOut, planForgetting } from "../erase/forget.ts";
import { redact as redactValues, type Redaction, valuesIn } from "../erase/redact.ts";
import { type AgitError, NotFound } from "../errors.ts";
import type { Resolving } from "../refs/current.ts";
import { formatRef, parseRef } from "../refs/syntax.ts";
import { resume as resumeRef, type ResumeOptions, type Resumption } from "../resume/resume.ts";
import { search as searchAgents, type Searching, type SearchRequest, type SearchResult } from "../search/search.ts";
import { sessionNamed } from "../sessions/directory.ts";
import type { Sharing } from "../share/contact.ts";
import { pull as pullFrom, type Pulled } from "../share/pull.ts";
import { planPush, push as send, type Pushed } from "../share/push.ts";
import { chooseRemote } from "../share/remotes.ts";
import { Agent, type AgentServices } from "./home.ts";

type Step<A, R> = Effect.fn.Return<A, AgitError, AgentServices | R>;

/** Ranked full-text search of masked history, by default this agent's. */
export const search = Effect.fnUntraced(function* (request: SearchRequest): Step<SearchResult, Searching> {
  return yield* searchAgents({ ...request, agent: request.agent ?? (yield* Agent).name });
});

/** Writes a session for its client, by default one of this agent's. */
export const resume = Effect.fnUntraced(function* (text: string, options?: ResumeOptions): Step<Resumption, Resolving> {
  const ref = yield* parseRef(text);
  return yield* resumeRef(formatRef({ ...ref, agent: ref.agent ?? (yield* Agent).name }), options);
});

/** Masks a value, or each of its lines, in past and future turns. */
export const redact = Effect.fnUntraced(function* (value: string): Step<Redaction, Erasing> {
  return yield* redactValues(yield* valuesIn(value));
});

/** Erases a session for good. */
export const forget = Effect.fnUntraced(function* (name: string): Step<void, Erasing> {
  yield* finishForgetting;
  const session = yield* sessionNamed(name);
  if (!session) return yield* new NotFound({ message: `There is no session named ${JSON.stringify(name)}.` });
  yield* carryOut(yield* planForgetting({ agent: (yield* Agent).name, session }));
});

/** Sends every session that is not private, masked, by default to `origin` or the only remote. */
export const push = Effect.fnUntraced(function* (remote?: string): Step<Pushed, Sharing> {
  return yield* send(yield* planPush(yield* chooseRemote(remote)));
});

/** Takes in what a remote has, by default `origin` or the only one. */
export const pull = Effect.fnUntraced(function* (remote?: string): Step<Pulled, Sharing> {
  return yield* pullFrom(yield* chooseRemote(remote));
});
