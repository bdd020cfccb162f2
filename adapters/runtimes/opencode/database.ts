import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type { Failure } from "../../../core/errors.ts";
import type { Rows } from "../document.ts";
import { Count, Text } from "../lenient.ts";
import { reading } from "../native-file.ts";
import { rowsOf } from "./rows.ts";

type Query = <Row>(row: Schema.Codec<Row>, sql: string, ...values: ReadonlyArray<string>) => ReadonlyArray<Row>;

/** Reads one state of OpenCode's database, which SQLite is told never to write. One that is not there has no rows. */
const withDatabase = <A>(path: string, work: (query: Query) => A): Effect.Effect<A, Failure> =>
  Effect.gen(function* () {
    if (!existsSync(path)) return work(() => []);
    const { default: Connection } = yield* Effect.promise(() => import("libsql"));
    return yield* reading(path, () => {
      // libsql closes a connection only once its statements are garbage, but it lets go of an attached file at once.
      const connection = new Connection(":memory:");
      connection.exec("pragma busy_timeout = 5000");
      connection.prepare("attach ? as db").run([`${pathToFileURL(path).href}?mode=ro`]);
      try {
        connection.exec("begin");
        return work((row, sql, ...values) =>
          Schema.decodeUnknownSync(Schema.Array(row))(connection.prepare(sql).all(values)),
        );
      } finally {
        connection.exec("rollback; detach db");
      }
    });
  });

const SessionRow = Schema.Struct({ id: Text, parent: Schema.NullOr(Text), directory: Text });

const selectSessions = "select id, parent_id as parent, directory from session";
const family = `with recursive family(id) as
  (select ? union select session.id from session join family on parent_id = family.id)`;

/** Oldest first: all sessions, or one and its sub-agents. */
export const sessionRows = (path: string, id?: string): Effect.Effect<ReadonlyArray<typeof SessionRow.Type>, Failure> =>
  withDatabase(path, (query) =>
    id === undefined
      ? query(SessionRow, `${selectSessions} order by time_created`)
      : query(SessionRow, `${family} ${selectSessions} where id in family order by time_created`, id),
  );

const InfoRow = Schema.Struct({
  slug: Text,
  projectID: Text,
  directory: Text,
  title: Text,
  version: Text,
  created: Count,
});
const MessageRow = Schema.Struct({ id: Text, data: Text, updated: Count });
const PartRow = Schema.Struct({ ...MessageRow.fields, message: Text });

export const readSession = (path: string, sessionID: string): Effect.Effect<Rows, Failure> =>
  withDatabase(path, (query) => {
    const [{ created = 0, ...session } = {}] = query(
      InfoRow,
      "select slug, project_id as projectID, directory, title, version, time_created as created from session where id = ?",
      sessionID,
    );
    const columns = "id, data, time_updated as updated";
    const messageRows = query(
      MessageRow,
      `select ${columns} from message where session_id = ? order by time_created, id`,
      sessionID,
    );
    const partRows = query(
      PartRow,
      `select ${columns}, message_id as message from part where session_id = ? order by id`,
      sessionID,
    );
    const messages = new Map(
      messageRows.map(({ id, data }) => [
        id,
        { info: { ...JSON.parse(data), id, sessionID }, parts: new Array<object>() },
      ]),
    );
    for (const { id, message, data } of partRows) {
      messages.get(message)?.parts.push({ ...JSON.parse(data), id, sessionID, messageID: message });
    }
    const modifiedAt = [...messageRows, ...partRows].reduce(
      (latest, { updated }) => Math.max(latest, updated),
      created,
    );
    const info = { id: sessionID, ...session, time: { created, updated: created } };
    return { modifiedAt, values: rowsOf({ info, messages: [...messages.values()] }, true) };
  });

/** The model of the latest answer that went well, as `provider/model`. */
export const latestModel = (path: string): Effect.Effect<string | undefined, Failure> =>
  withDatabase(
    path,
    (query) =>
      query(
        Schema.Struct({ model: Schema.NullOr(Text) }),
        `select json_extract(data, '$.providerID') || '/' || json_extract(data, '$.modelID') as model from message
       where json_extract(data, '$.tokens.output') > 0 order by rowid desc limit 1`,
      )[0]?.model ?? undefined,
  );
