import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { Settings } from "../config/settings.ts";
import { type AgitError, InvalidInput, NotFound, Precondition } from "../errors.ts";
import { Digest } from "../log/digest.ts";
import type { NativeSession } from "../runtime/runtime.ts";
import { type AgentServices, Home, notes, type Project, type StoreKind, Whereabouts } from "./home.ts";

export type Locating = Home | Digest | Settings;
type Step<A, R = never> = Effect.fn.Return<A, AgitError, Locating | R>;

const ProjectNote = Schema.Struct({
  key: Schema.String,
  root: Schema.String,
  agent: Schema.String,
  /** The session that `@` means here: its agent and stream. */
  pin: Schema.optional(Schema.Struct({ agent: Schema.String, stream: Schema.String })),
});
export type ProjectNote = typeof ProjectNote.Type;

export const projectNotes = notes("projects", ProjectNote, true);

/** Sends a client's session to an agent other than its folder's. */
const routes = notes("routes", Schema.Struct({ agent: Schema.String }), true);

/** A file name for any key. */
export const noteName = (key: string): Effect.Effect<string, never, Digest> =>
  Digest.useSync((digest) => digest.of(key).slice(0, 24));

const segment = String.raw`[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]{0,63}`;

export const checkAgentName = (name: string): Effect.Effect<void, InvalidInput> =>
  /^\w[\w.-]{0,63}\/\w[\w.-]{0,63}$/.test(name) || new RegExp(`^${segment}/${segment}$`, "u").test(name)
    ? Effect.void
    : Effect.fail(
        new InvalidInput({
          message: `${JSON.stringify(name)} is not an agent's name: that is owner/name, each of up to 64 letters, digits, dots, dashes and underscores.`,
        }),
      );

export const asSegment = (text: string, otherwise: string): string =>
  [...text.normalize("NFC").replaceAll(/[^\p{L}\p{M}\p{N}._-]+/gu, "-")]
    .slice(0, 48)
    .join("")
    .replaceAll(/^[^\p{L}\p{N}_]+|[.-]+$/gu, "") || otherwise;

export const currentProject: Effect.Effect<Project, AgitError, Home | Whereabouts> = Effect.gen(function* () {
  return (yield* Home).projectOf((yield* Whereabouts).folder);
});

/** A note whose agent has been deleted binds nothing. */
export const noteOf = Effect.fnUntraced(function* (project: Project): Step<ProjectNote | undefined> {
  const note = yield* projectNotes.get(yield* noteName(project.key));
  return note && (yield* (yield* Home).standing(note.agent)) === "ours" ? note : undefined;
});

export const saveNote = Effect.fnUntraced(function* (note: ProjectNote): Step<void> {
  yield* projectNotes.set(yield* noteName(note.key), note);
});

/** Makes the agent unless it exists. The caller holds the home's lock. */
export const createAgent = Effect.fnUntraced(function* (agent: string, store?: StoreKind): Step<void> {
  const home = yield* Home;
  yield* checkAgentName(agent);
  const standing = yield* home.standing(agent);
  if (standing === "free") return yield* home.create(agent, store ?? (yield* (yield* Settings).get("store")));
  if (standing === "ours") return;
  return yield* new Precondition({
    message: `Another tool keeps a repository where the agent ${agent} would be.`,
    fix: "Choose another name.",
  });
});

export const defaultOwner: Effect.Effect<string, AgitError, Locating> = Effect.gen(function* () {
  return (yield* (yield* Settings).get("owner")) ?? asSegment((yield* Home).user, "user");
});

const freeAgentName = Effect.fnUntraced(function* (project: Project): Step<string> {
  const home = yield* Home;
  const wanted = `${yield* defaultOwner}/${asSegment(project.name, "project")}`;
  for (let attempt = 1; ; attempt++) {
    const name = attempt === 1 ? wanted : `${wanted}-${attempt}`;
    if ((yield* home.standing(name)) === "free") return name;
  }
});

/** The project's agent, which is made on first use: as `wanted`, or else named after the folder. */
export const ensureAgent = Effect.fnUntraced(function* (project: Project, wanted?: string): Step<string> {
  const known = yield* noteOf(project);
  if (known) return known.agent;
  const bind = Effect.gen(function* () {
    const raced = yield* noteOf(project);
    if (raced) return raced.agent;
    const agent = wanted ?? (yield* freeAgentName(project));
    yield* createAgent(agent);
    yield* saveNote({ key: project.key, root: project.root, agent });
    return agent;
  });
  return yield* (yield* Home).locked(bind);
});

/** The agent that a client's session is recorded in, made if need be. `folder` serves when it names none. */
export const agentFor = Effect.fnUntraced(function* (native: NativeSession, folder: string): Step<string> {
  const home = yield* Home;
  // A client's fork goes where its source went.
  for (const nativeId of [native.nativeId, native.forkOf?.nativeId]) {
    const route = nativeId && (yield* routes.get(yield* noteName(`${native.runtime} ${nativeId}`)));
    if (!route || (yield* home.standing(route.agent)) !== "ours") continue;
    if (nativeId !== native.nativeId) yield* routeSession(native, route.agent);
    return route.agent;
  }
  return yield* ensureAgent(home.projectOf(native.cwd ?? folder));
});

export const routeSession = Effect.fnUntraced(function* (
  native: Pick<NativeSession, "runtime" | "nativeId">,
  agent: string,
): Step<void> {
  yield* routes.set(yield* noteName(`${native.runtime} ${native.nativeId}`), { agent });
});

/** Runs work on an agent's log and repository. */
export const inAgent = <A, E, R>(
  agent: string,
  work: Effect.Effect<A, E, R>,
): Effect.Effect<A, E | AgitError, Exclude<R, AgentServices> | Home> =>
  Effect.flatMap(
    Home.use((home) => home.open(agent)),
    (services) => Effect.provideContext(work, services),
  );

/** The agent of the project that the user is in, if anything has been recorded there. */
export const findProjectAgent: Effect.Effect<string | undefined, AgitError, Locating | Whereabouts> = Effect.map(
  Effect.flatMap(currentProject, noteOf),
  (note) => note?.agent,
);

export const nothingRecorded = (): NotFound =>
  new NotFound({
    message: "Nothing has been recorded in this project yet.",
    fix: "`agit import` brings in its sessions, and `agit agents` lists other projects'.",
  });

/** Runs work on this project's agent, which is made if there is none. */
export const inProjectAgent = <A, E, R>(
  work: Effect.Effect<A, E, R>,
): Effect.Effect<A, E | AgitError, Exclude<R, AgentServices> | Locating | Whereabouts> =>
  Effect.flatMap(Effect.flatMap(currentProject, ensureAgent), (agent) => inAgent(agent, work));
