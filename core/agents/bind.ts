import * as Effect from "effect/Effect";
import { tombstoneStream } from "../erase/tombstones.ts";
import type { AgitError } from "../errors.ts";
import { bringMain } from "../files/main-log.ts";
import { appendEach, copyStream, wholeRecord } from "../log/copy.ts";
import type { Digest } from "../log/digest.ts";
import { EventStore } from "../log/event-store.ts";
import { appendMaskRecords, maskStream, readMaskLog } from "../secrets/masks.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { directoryStream, directoryVersion, freeName, openSession } from "../sessions/directory.ts";
import { readSession, sessionStreams } from "../sessions/session.ts";
import { readEntries, tags } from "../sessions/stored-entry.ts";
import { bringContents, holdsContents } from "../snapshots/contents.ts";
import { checkAgentName, createAgent, inAgent, type Locating, noteOf, projectNotes, saveNote } from "./agents.ts";
import { Home, type Project } from "./home.ts";

type Step<A, R = never> = Effect.fn.Return<A, AgitError, Locating | Secrets | R>;

/** Copies one agent's sessions into the current one. Their streams have random names, so none can clash. */
const bringAlong = Effect.fnUntraced(function* (from: string): Step<number, EventStore | Digest> {
  const source = yield* inAgent(from, EventStore.use(Effect.succeed));
  const masks = yield* inAgent(from, readMaskLog());
  if (masks.length > 0) yield* appendMaskRecords(masks);
  yield* bringMain(source);
  const tombstones = yield* source.read(tombstoneStream);
  yield* appendEach(tombstoneStream, tombstones, (record) => wholeRecord(source, tombstoneStream, record));
  const { streams } = yield* source.changes();
  let brought = 0;
  for (const stream of sessionStreams(streams)) {
    const session = yield* inAgent(from, readSession(stream));
    if (!session || (yield* readSession(stream))) continue;
    yield* copyStream(source, stream);
    const anchors = (yield* readEntries(stream, { tag: tags.turn(1) })).flatMap(({ entry }) =>
      entry.kind === "turn" ? [entry.opens] : [],
    );
    const { version: _, published: __, ...opening } = session;
    yield* openSession({ ...opening, name: yield* freeName(session.name) }, yield* directoryVersion, anchors);
    brought++;
  }
  yield* bringContents(source);
  // Other local streams, such as pending thoughts, come along where the agent has none of that name.
  const store = yield* EventStore;
  for (const stream of streams) {
    const handled =
      sessionStreams([stream]).length > 0 || holdsContents(stream) || [maskStream, directoryStream].includes(stream);
    if (!handled && (yield* store.version(stream)) === 0) yield* copyStream(source, stream);
  }
  return brought;
});

export interface Rebinding {
  /** The agent that the project had. A `renamed` one is the new agent; a `copied` one is still there. */
  readonly previous?: { readonly agent: string; readonly fate: "renamed" | "copied"; readonly sessions?: number };
}

/** Binds a project to an agent, which is made if need be, and brings along what was recorded there. */
export const bindProject = Effect.fnUntraced(function* (project: Project, agent: string): Step<Rebinding> {
  const home = yield* Home;
  yield* checkAgentName(agent);
  const rebind = Effect.gen(function* (): Step<Rebinding> {
    const old = yield* noteOf(project);
    if (old?.agent === agent) return {};
    const note = { key: project.key, root: project.root, agent };
    const users = (yield* projectNotes.all()).filter((other) => other.agent === old?.agent);
    if (old && users.length === 1 && (yield* home.standing(agent)) === "free") {
      yield* home.rename(old.agent, agent);
      yield* saveNote({ ...note, pin: old.pin?.agent === old.agent ? { ...old.pin, agent } : old.pin });
      return { previous: { agent: old.agent, fate: "renamed" } };
    }
    yield* createAgent(agent);
    const sessions = old ? yield* inAgent(agent, bringAlong(old.agent)) : 0;
    yield* saveNote(note);
    return old ? { previous: { agent: old.agent, fate: "copied", sessions } } : {};
  });
  return yield* home.locked(rebind);
});
