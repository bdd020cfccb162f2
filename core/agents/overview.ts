import * as Effect from "effect/Effect";
import * as Iterable from "effect/Iterable";
import type { AgitError } from "../errors.ts";
import type { Cache } from "../log/cache.ts";
import type { EventStore } from "../log/event-store.ts";
import { currentMasking } from "../secrets/masks.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { isConversation, listSessions, sessionPages, type SessionSummary } from "../sessions/catalog.ts";
import { inAgent, projectNotes } from "./agents.ts";
import { Home } from "./home.ts";

type Listing<A> = Effect.Effect<A, AgitError, EventStore | Cache | Secrets>;

/** The current agent's sessions as they may be shown, latest first, a page at a time. */
export const shownPages = (withEmpty: boolean): Listing<Iterable<Array<SessionSummary>>> =>
  Effect.zipWith(sessionPages, currentMasking, (pages, masking) =>
    Iterable.map(pages, (page) => {
      const sessions = page.filter((each) => isConversation(each) || (withEmpty && each.began !== "reasoning"));
      const titles = masking.subjects(sessions.map(({ title }) => title));
      return sessions.map((session, index) => {
        const title = titles[index] ?? "";
        return title === session.title ? session : { ...session, title };
      });
    }),
  );

export const shownSessions = (withEmpty: boolean = false): Listing<Array<SessionSummary>> =>
  Effect.map(shownPages(withEmpty), (pages) => [...pages].flat());

export interface AgentSummary {
  readonly name: string;
  readonly sessions: number;
  /** Of its latest session; 0 when it has none. */
  readonly time: number;
  readonly projects: ReadonlyArray<string>;
  /** Why it could not be opened. */
  readonly problem?: string | undefined;
}

export const listAgents: Effect.Effect<Array<AgentSummary>, AgitError, Home> = Effect.gen(function* () {
  const notes = yield* projectNotes.all();
  return yield* Effect.forEach(yield* (yield* Home).agents, (name) => {
    const projects = notes.filter(({ agent }) => agent === name).map(({ root }) => root);
    return Effect.match(inAgent(name, listSessions), {
      onSuccess: (all) => ({ name, projects, sessions: all.filter(isConversation).length, time: all[0]?.time ?? 0 }),
      onFailure: ({ message }) => ({ name, projects, sessions: 0, time: 0, problem: message }),
    });
  });
});
