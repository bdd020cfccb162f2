import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Agent } from "../../core/agents/home.ts";
import type { EntryWork } from "../../core/links/entry-work.ts";
import { type OpenIndex, WorkIndex } from "../../core/links/work-index.ts";
import { placesOf } from "../agents/manifest.ts";
import { type Database, type DatabaseShape, type Sql, withDatabase } from "../database/database.ts";
import { followerIn, followerTables, type IndexTables } from "../database/follower.ts";

// A write's `about` and `lines` are JSON. In both `lines`, a removed line is its fingerprint negated.
const shape: DatabaseShape = {
  version: 1,
  tables: `${followerTables};
    create table db.writes (id integer primary key, stream int, turn int, time int, call int, name int, about, lines);
    create index db.writes_by_stream on writes (stream, call);
    create index db.writes_by_name on writes (name);
    create table db.lines (line int, name int, second int, write int, primary key (line, name, second, write)) without rowid;
    create table db.commitments (key int, stream int, turn int, start int, finish int);
    create index db.commitments_by_key on commitments (key);
    create table db.turns (time int, stream int, turn int, primary key (time, stream, turn)) without rowid`,
};

const writesPerLine = 16;
const widestSpread = 9;

const signed = (added: ReadonlyArray<number>, removed: ReadonlyArray<number>): string =>
  JSON.stringify([...added, ...removed.map((line) => -line)]);

const linesOfWrites = `select each.value, name, time / 1000, writes.id from writes, json_each(writes.lines) each`;

const removeWrites = (sql: Sql, condition: string, ...values: ReadonlyArray<number>): void => {
  sql.run(`delete from lines where (line, name, second, write) in (${linesOfWrites} where ${condition})`, ...values);
  sql.run(`delete from writes where ${condition}`, ...values);
};

const tables: IndexTables<EntryWork> = {
  insert: (sql, entries) => {
    const before = sql.json<number>("select coalesce(max(id), 0) from writes");
    for (const { stream, content } of entries) {
      for (const { turn, time, call, added, removed, ...about } of content.writes) {
        const values = [stream, turn, time, call, about.place[0] ?? 0, JSON.stringify(about), signed(added, removed)];
        sql.run("insert into writes values (null, ?, ?, ?, ?, ?, ?, ?)", ...values);
      }
      for (const { key, turn, from, to } of content.commitments) {
        sql.run("insert into commitments values (?, ?, ?, ?, ?)", key, stream, turn, from, to);
      }
      const { opens } = content;
      if (opens) sql.run("insert or ignore into turns values (?, ?, ?)", opens.time, stream, opens.turn);
    }
    // In order, so that each page is written once.
    sql.run(`insert or ignore into lines ${linesOfWrites} where writes.id > ? order by 1`, before);
    for (const { stream, content } of entries) {
      for (const call of content.failedCalls) removeWrites(sql, "stream = ? and call = ?", stream, call);
    }
  },
  remove: (sql, stream) => {
    removeWrites(sql, "stream = ?", stream);
    sql.run("delete from commitments where stream = ?", stream);
    sql.run("delete from turns where stream = ?", stream);
  },
};

const turnFields = `'stream', (select name from streams where streams.id = stream), 'turn', turn`;
const write = (more: string): string => `json_patch(about, json_object(${turnFields}, 'time', time${more}))`;
const side = (sign: string): string =>
  `(select json_group_array(abs(value)) from json_each(writes.lines) where value ${sign} 0)`;

const latestWith = (condition: string): string => `
  select json_group_array(${write(`, 'call', call, 'added', ${side(">")}, 'removed', ${side("<")}`)}) from writes
  where id in (select found.value from json_each(?1) wanted, json_each((
    select json_group_array(write) from (
      select write from lines where line = wanted.value and second <= ?2 ${condition} limit ${writesPerLine}
    ))) found)`;

const queries = {
  inFile: latestWith("and name = ?3 order by second desc"),
  anywhere: latestWith(""),
  spread: `select json_group_array((
    select count(*) from (select distinct name from lines where line = wanted.value limit ${widestSpread})
  )) from json_each(?) wanted`,
  commitments: `select json_group_array(json_object(${turnFields}, 'key', key, 'from', start, 'to', finish))
    from commitments where key in (select value from json_each(?))`,
  names: `select json_group_array(value) from json_each(?) where exists (select 1 from writes where name = value)`,
  writesTo: `select json_group_array(${write("")}) from writes where name = ?`,
  activity: `select json_group_array(json_object(${turnFields}, 'time', time, 'name', name)) from (
    select stream, turn, time, name from writes union all select stream, turn, start, 0 from commitments
  ) where stream = (select id from streams where name = ?)`,
  turnsSince: `select json_group_array(json_object(${turnFields})) from turns where time > ?`,
  firstTurnAt: "select min(time) from turns",
};

const opened = (database: Database): OpenIndex => {
  const ask = <A>(...query: Parameters<Sql["json"]>): ReturnType<typeof database.read<A>> =>
    database.read((sql) => sql.json<A>(...query));
  return {
    writesWith: ({ name, added, removed, until }) =>
      name === undefined
        ? ask(queries.anywhere, signed(added, removed), until / 1000)
        : ask(queries.inFile, signed(added, removed), until / 1000, name),
    spread: (lines) => ask(queries.spread, JSON.stringify(lines)),
    commitments: (keys) => ask(queries.commitments, JSON.stringify(keys)),
    writtenNames: (names) =>
      Effect.map(ask<Array<number>>(queries.names, JSON.stringify(names)), (found) => new Set(found)),
    writesTo: (name) => ask(queries.writesTo, name),
    activityOf: (stream) => ask(queries.activity, stream),
    turnsSince: (time) => ask(queries.turnsSince, time),
    firstTurnAt: Effect.map(ask<number | null>(queries.firstTurnAt), (time) => time ?? undefined),
  };
};

/** Keeps the index in each agent's cache, under a home such as `agitHome()`. */
export const layerWorkIndex = (home: string): Layer.Layer<WorkIndex> =>
  Layer.succeed(WorkIndex, {
    with: (work) =>
      Agent.use(({ name }) =>
        withDatabase(join(placesOf(home, name).cache, "written-lines.db"), shape, (database) =>
          work(opened(database), followerIn(database, tables)),
        ),
      ),
  });
