// `git blame` looks at every commit between HEAD and a line's own, though few of them touch its file. This index of
// the paths that each commit changes lets it jump over the others.
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { Failure, GitError } from "../../core/errors.ts";
import type { ChangedCommit } from "../../core/links/code-history.ts";
import { keyOf } from "../../core/links/fingerprint.ts";
import { type DatabaseShape, type Sql, withDatabase } from "../database/database.ts";
import { changedPaths } from "./code-history.ts";

// Commits lie in chains, in which each stands one place after its first parent. A commit is a stop for each path in
// which it differs from that parent. The first of a chain is a stop for all paths.
const shape: DatabaseShape = {
  version: 1,
  tables: `create table db.commits (place integer primary key, id text not null unique, parents text not null);
    create table db.stops (path int, place int, primary key (path, place)) without rowid`,
};

const allPaths = 0;
const placesPerChain = 2 ** 24;

const pathKey = (path: string): number => keyOf(path.normalize("NFC"));

/** Splits commits, which come before their parents, into runs of first parents. Each run is oldest first. */
const chainsOf = (commits: ReadonlyArray<ChangedCommit>): Array<Array<ChangedCommit>> => {
  const left = new Map(commits.map((commit) => [commit.id, commit]));
  const chains: Array<Array<ChangedCommit>> = [];
  for (const { id } of commits) {
    const chain: Array<ChangedCommit> = [];
    for (let next = left.get(id); next; next = left.get(next.parents[0] ?? "")) {
      left.delete(next.id);
      chain.push(next);
    }
    if (chain.length > 0) chains.push(chain.toReversed());
  }
  return chains;
};

const queries = {
  known: "select json_group_array(id) from commits where id in (select value from json_each(?))",
  freePlaceAfter: `select place + 1 from commits parent
    where id = ? and not exists (select 1 from commits where place = parent.place + 1)`,
  newChain: `select (coalesce(max(place), 0) / ${placesPerChain} + 1) * ${placesPerChain} from commits`,
  addCommits: "insert into commits select ?1 + key, value ->> 0, value -> 1 from json_each(?2)",
  addStops: `insert or ignore into stops
    select path.value, ?1 + each.key from json_each(?2) each, json_each(each.value, '$[2]') path`,
};

const store = (sql: Sql, commits: ReadonlyArray<ChangedCommit>): void => {
  const known = new Set(sql.json<Array<string>>(queries.known, JSON.stringify(commits.map(({ id }) => id))));
  for (const chain of chainsOf(commits.filter(({ id }) => !known.has(id)))) {
    const continued = sql.json<number | null>(queries.freePlaceAfter, chain[0]?.parents[0] ?? "");
    const start = continued ?? sql.json<number>(queries.newChain);
    const rows = JSON.stringify(
      chain.map(({ id, parents, files }) => [id, parents, files.map(({ path }) => pathKey(path))]),
    );
    sql.run(queries.addCommits, start, rows);
    sql.run(queries.addStops, start, rows);
    if (continued === null) sql.run("insert into stops values (?, ?)", allPaths, start);
  }
};

/** From a commit to the nearest stop at or before it. There is none for a commit that the index lacks. */
type Jump = readonly [from: string, to: string | null];

const nearestStop = (commit: string): string => `(
  select max((select max(place) from stops where path = wanted.value and stops.place <= here.place))
  from commits here, json_each(?2) wanted where here.id = ${commit})`;

/** The jump from a head, and those from the parents of each stop on the way. */
const jumpsQuery = `with recursive jumps (origin, stop) as (
    select ?1, ${nearestStop("?1")}
    union
    select parent.value, ${nearestStop("parent.value")}
    from jumps join commits on place = stop, json_each(commits.parents) parent
  ) select json_group_array(json_array(origin, id)) from jumps left join commits on place = stop`;

/** Usually HEAD has moved by a few commits. Each read is saved, so work that is cut short is kept. */
const commitsPerRead = { first: 32, most: 2048 };

/**
 * Grafts, as `git blame -S` takes them, that leave out of a head's history the commits that change none of the paths.
 * It first adds the commits that it lacks to the index in `file`.
 */
export const shortcuts = (
  file: string,
  root: string,
  head: string,
  paths: ReadonlyArray<string>,
): Effect.Effect<string, Failure | GitError> =>
  withDatabase(
    file,
    shape,
    Effect.fnUntraced(function* (database) {
      const keys = JSON.stringify([allPaths, ...paths.map(pathKey)]);
      for (let limit = commitsPerRead.first; ; limit = Math.min(limit * 4, commitsPerRead.most)) {
        const jumps = yield* database.read((sql) => sql.json<Array<Jump>>(jumpsQuery, head, keys));
        const lacking = jumps.filter(([, to]) => to === null).map(([from]) => from);
        const commits = yield* Stream.runCollect(changedPaths(root, { from: lacking, limit }));
        if (commits.length === 0) {
          return jumps.flatMap(([from, to]) => (to === null || to === from ? [] : `${from} ${to}\n`)).join("");
        }
        yield* database.write((sql) => store(sql, commits));
      }
    }),
  );
