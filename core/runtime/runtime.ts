import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Failure } from "../errors.ts";
import type { Event } from "../events/event.ts";
import type { NativeRecord } from "./record.ts";

export interface OpenFile {
  readonly size: number;
  /** Milliseconds since the epoch. */
  readonly modifiedAt: number;
  /** Differs whenever the content may have. */
  readonly stamp: string;
  /** Fills as much of `target` as the file allows, and returns the count. */
  read(target: Uint8Array, offset: number): Effect.Effect<number, Failure>;
}

export interface NativeFile {
  /**
   * A relative path with `/`, unique in its session and the same wherever the file is found, whatever it was renamed
   * to. It holds no `..` segment.
   */
  readonly name: string;
  /** Where it is now, for messages. */
  readonly path: string;
  readonly open: Effect.Effect<OpenFile, Failure, Scope.Scope>;
  /**
   * The client changes and deletes records in place, and this is their present state as JSON Lines. Each has an `id`
   * and a `parent`, by which it is told what the log lacks.
   */
  readonly mutable?: boolean | undefined;
}

/** A session as its client keeps it. */
export interface NativeSession {
  readonly runtime: string;
  readonly nativeId: string;
  /** The folder that the transcript says it started in. */
  readonly cwd?: string | undefined;
  /** JSON Lines, oldest first. More than one where a client continues in a new segment. */
  readonly transcripts: ReadonlyArray<NativeFile>;
  /** Sub-agents, large tool outputs and the like: kept, but not part of the conversation. */
  readonly sideFiles: ReadonlyArray<NativeFile>;
  /** The session that the client says this one was forked from; `record` is set when no history was copied. */
  readonly forkOf?:
    | { readonly nativeId: string; readonly record?: string | undefined; readonly source?: NativeSession | undefined }
    | undefined;
}

export interface Skipped {
  readonly path: string;
  /** An `empty` file holds nothing to lose. */
  readonly reason: "empty" | "not-a-transcript" | "unreadable";
  readonly message: string;
}

export interface Found {
  /** A session comes after any that it may have been forked from. */
  readonly sessions: ReadonlyArray<NativeSession>;
  readonly skipped: ReadonlyArray<Skipped>;
}

/** What a client's hook says, in no client's words. */
export interface HookSignal {
  readonly moment: "prompt" | "turn-end" | "session-end" | "other";
  readonly nativeId: string;
  /** A file of the session, which may not exist yet. */
  readonly path: string;
  readonly cwd?: string | undefined;
  /** The reply that ended the turn, which may not be on disk yet. */
  readonly reply?: string | undefined;
}

export interface HookSetup {
  readonly file: string;
  readonly changed: boolean;
  /** What the user still has to do or know. */
  readonly note?: string | undefined;
}

/** Tells a client to start `agit mcp`. Both are safe to repeat, and leave alone a server that the user added. */
export interface McpRegistration {
  /** `program` is the argv that runs agit. */
  register(program: ReadonlyArray<string>): Effect.Effect<HookSetup, Failure>;
  readonly unregister: Effect.Effect<HookSetup, Failure>;
}

/** One turn of a VIEW, ready to be written as a client's history. */
export interface HistoryTurn {
  readonly time: number;
  /** Every call is followed by its result. */
  readonly events: ReadonlyArray<Event>;
}

export interface WrittenRecord {
  readonly id: string;
  /** The events that it holds, counted from 0 through the whole given history. */
  readonly events: ReadonlyArray<number>;
}

export interface Materialized {
  readonly session: NativeSession;
  /** Every record that has an id, in the file's order. */
  readonly records: ReadonlyArray<WrittenRecord>;
  /** What the client's format could not hold, counted by a plural noun such as "thinking blocks". */
  readonly dropped: Readonly<Record<string, number>>;
}

/** Reads one JSON value of the transcript called `file`. Pure and total: what it does not know is bookkeeping. */
export type RecordParser = (value: unknown, file: string, memory?: string) => NativeRecord;

/** A parser for one pass over a file, from a place where this was its memory. */
export const remembering =
  (parse: RecordParser, memory?: string): RecordParser =>
  (value, file) => {
    const record = parse(value, file, memory);
    memory = record.memory ?? memory;
    return record;
  };

/** The client's own form of a mutable transcript. */
export interface NativeDocument {
  /** A side file of this name has its exact bytes. */
  readonly name: string;
  /** Makes it from the recorded JSON values, where there was no file. */
  assemble(values: ReadonlyArray<unknown>): Effect.Effect<string>;
}

/** Everything that is particular to one coding client. */
export interface Client {
  readonly name: string;
  readonly label: string;
  /** Loaded on first use, so that a hook evaluates no other client's. */
  readonly parser: Effect.Effect<RecordParser>;
  /** The environment variable in which the client tells its shell tool the session's id. */
  readonly sessionVariable?: string | undefined;
  /** Where in a project it reads instructions and skills. */
  readonly reads: { readonly instructions: string; readonly skills: string };
  /** The sessions in the client's own folder. `within` rules out those whose `cwd` it rejects. */
  discover(within?: (cwd: string) => boolean): Effect.Effect<Found, Failure>;
  /** The session with this id in the client's own folder. */
  find(nativeId: string): Effect.Effect<NativeSession | undefined, Failure>;
  /** The session that a hook or an earlier settlement named by one of its files. It reads no other session. */
  at(path: string): Effect.Effect<NativeSession | undefined, Failure>;
  /** Decodes a hook's JSON payload. */
  signal(payload: unknown): Effect.Effect<HookSignal, Failure>;
  /** Whether this machine has the client. */
  readonly present: Effect.Effect<boolean>;
  /** `program` is the argv that runs agit; the hook appends `hook <name>`. Safe to repeat. */
  installHooks(program: ReadonlyArray<string>): Effect.Effect<HookSetup, Failure>;
  readonly removeHooks: Effect.Effect<HookSetup, Failure>;
  readonly hooksInstalled: Effect.Effect<boolean, Failure>;
  readonly mcp?: McpRegistration | undefined;
  /** Writes a new session for `cwd` where the client will find it. */
  materialize(history: ReadonlyArray<HistoryTurn>, cwd: string): Effect.Effect<Materialized, Failure>;
  /** For the transcript of this name, if it is a mutable one. */
  readonly documentOf?: (transcript: string) => NativeDocument | undefined;
  /** Whether, started in `cwd`, it would go on in one of its own sessions. By default it would. */
  readonly resumesIn?: (session: NativeSession, cwd: string) => boolean;
  /** The argv that resumes a session. */
  resumeCommand(nativeId: string): ReadonlyArray<string>;
}

/** The coding clients that agit knows. */
export class Runtime extends Context.Service<
  Runtime,
  {
    readonly clients: ReadonlyArray<Client>;
    /**
     * The sessions that these files and folders hold, each file's client told from its content. A named file brings
     * the rest of its session along.
     */
    locate(paths: ReadonlyArray<string>): Effect.Effect<Found, Failure>;
  }
>()("agit/Runtime") {}
