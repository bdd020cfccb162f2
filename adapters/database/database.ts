import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as Effect from "effect/Effect";
import * as References from "effect/References";
import type Libsql from "libsql";
import { Failure } from "../../core/errors.ts";
import { onDisk } from "../files.ts";

type Value = string | number | null;

/** Each call crosses into native code, so many rows go in and come out best as one JSON text. */
export interface Sql {
  /** Returns the id of the last row that was inserted. */
  run(statement: string, ...values: ReadonlyArray<Value>): number;
  /** The result of a query for one JSON value, which the caller vouches for. */
  json<A>(query: string, ...values: ReadonlyArray<Value>): A;
}

export interface Database {
  read<A>(work: (sql: Sql) => A): Effect.Effect<A, Failure>;
  /** One transaction, which waits for other writers. It ends with the `slow` statements, on a thread of their own. */
  write<A>(work: (sql: Sql) => A, slow?: string): Effect.Effect<A, Failure>;
}

export interface DatabaseShape {
  /** A file of another version is thrown away. Raise it when the tables or what goes into them change. */
  readonly version: number;
  /** Statements that create tables and indexes, each name after `db.`. Queries need no prefix. */
  readonly tables: string;
}

const busySeconds = 120;

class Unusable extends Error {}

const codeOf = (cause: unknown): string => (cause instanceof Error && "code" in cause ? String(cause.code) : "");

/** The file is damaged, is of another version, or was deleted while it was open. */
const needsRebuilding = (error: unknown): boolean =>
  error instanceof Failure &&
  error.cause instanceof Error &&
  (error.cause instanceof Unusable ||
    /^SQLITE_(?:CORRUPT|NOTADB|READONLY_DBMOVED)/.test(codeOf(error.cause)) ||
    /malformed|no such table/.test(error.cause.message));

const fixes: Readonly<Record<string, string>> = {
  SQLITE_BUSY: `Another agit has held it for ${busySeconds} seconds. Try again when that one has ended.`,
  SQLITE_FULL: "Free some space on that disk.",
};

/** libsql is native code, in one optional package for each platform. */
const loadLibsql: Effect.Effect<typeof Libsql, Failure> = Effect.tryPromise({
  try: async () => {
    // It finds its C library in Node's diagnostic report, which would look up the name of every open socket's peer.
    Object.assign(process.report, { excludeNetwork: true });
    return (await import("libsql")).default;
  },
  catch: (cause) =>
    new Failure({
      message: `This needs SQLite, and libsql does not load on ${process.platform} ${process.arch}: ${String(cause).split("\n")[0]}`,
      fix: "Install agit again on this machine, without --omit=optional. libsql is built for Linux and macOS, on x64 and ARM.",
      cause,
    }),
});

const connect = (connection: Libsql.Database, path: string): Database => {
  const statements = new Map<string, Libsql.Statement>();
  const prepared = (text: string): Libsql.Statement => {
    const statement = statements.get(text) ?? connection.prepare(text);
    statements.set(text, statement);
    return statement;
  };
  const sql: Sql = {
    run: (statement, ...values) => Number(prepared(statement).run([...values]).lastInsertRowid),
    json: (query, ...values) => JSON.parse(String(Object.values(prepared(query).all([...values])[0] ?? {})[0] ?? null)),
  };
  const failure = (cause: unknown): Failure =>
    new Failure({
      message: `The index ${path} cannot be used: ${cause instanceof Error ? cause.message : String(cause)}`,
      fix: fixes[codeOf(cause)] ?? "Delete that file; agit builds it again.",
      cause,
    });
  const read: Database["read"] = (work) => Effect.try({ try: () => work(sql), catch: failure });
  const transact = <A>(work: (sql: Sql) => A, commit: Effect.Effect<unknown, Failure>): Effect.Effect<A, Failure> =>
    read(() => connection.exec("begin immediate")).pipe(
      Effect.andThen(read(work)),
      Effect.tap(commit),
      Effect.ensuring(Effect.ignore(read(() => connection.inTransaction && connection.exec("rollback")))),
      Effect.uninterruptible,
      // Another fiber that waited for this transaction would block the thread that has to end it.
      Effect.provideService(References.PreventSchedulerYield, true),
    );
  const write: Database["write"] = (work, slow) => {
    if (slow === undefined)
      return transact(
        work,
        read(() => connection.exec("commit")),
      );
    // libsql's two classes wrap the same native connection, and only this one's `exec` leaves the thread.
    return Effect.flatMap(
      Effect.promise(() => import("libsql/promise")),
      ({ default: { prototype } }) =>
        transact(
          work,
          Effect.tryPromise({ try: () => prototype.exec.call(connection, `${slow}; commit`), catch: failure }),
        ),
    );
  };
  return { read, write };
};

const versionOf = (sql: Sql): number => sql.json("pragma db.user_version");

const open = Effect.fnUntraced(function* (path: string, { version, tables }: DatabaseShape) {
  const Connection = yield* loadLibsql;
  const connection = yield* Effect.acquireRelease(
    onDisk(() => {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(path, "", { flag: "a", mode: 0o600 });
      return new Connection(":memory:");
    }),
    // libsql closes a connection only once its statements are garbage, but it lets go of an attached file at once.
    (opened) => Effect.ignore(onDisk(() => opened.exec("detach db"))),
  );
  const database = connect(connection, path);
  const found = yield* database.read((sql) => {
    connection.exec(`pragma busy_timeout = ${busySeconds * 1000}`);
    sql.run("attach ? as db", path);
    // What is deleted is overwritten, so that a forgotten session leaves nothing in the file.
    connection.exec("pragma db.secure_delete = on; pragma db.synchronous = normal; pragma db.cache_size = -32000");
    return versionOf(sql);
  });
  if (found === version) return database;
  yield* database.write((sql) => {
    if (versionOf(sql) === 0) connection.exec(`${tables}; pragma db.user_version = ${version}`);
    if (versionOf(sql) !== version) throw new Unusable("another version of agit made it");
  });
  return database;
});

/** Runs work on a disposable SQLite file. If that turns out to be damaged, the work runs again on an empty one. */
export const withDatabase = <A, E, R>(
  path: string,
  shape: DatabaseShape,
  work: (database: Database) => Effect.Effect<A, E, R>,
): Effect.Effect<A, E | Failure, R> => {
  const attempt = Effect.scoped(Effect.flatMap(open(path, shape), work));
  const discard = onDisk(() => [path, `${path}-journal`].map((file) => rmSync(file, { force: true })));
  return Effect.catch(attempt, (error) =>
    needsRebuilding(error) ? Effect.andThen(discard, attempt) : Effect.fail(error),
  );
};
