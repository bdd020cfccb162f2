import { partsOfTerm, type Term } from "../../core/search/query.ts";
import type { Candidate, IndexQuery } from "../../core/search/text-index.ts";
import { stressed } from "../../core/search/words.ts";
import type { Sql } from "../database/database.ts";
import { gradeUnit, type Shelf, shelfOf, shelves, weights } from "./tables.ts";

/** A term in more passages than this says little about any of them, and BM25 would count them all. */
const common = 1000;

/** Words hold no quote, so nothing typed reaches FTS5 as syntax. */
const phrase = (words: ReadonlyArray<string>, prefix: boolean = false): string =>
  `"${words.join(" ")}"${prefix ? "*" : ""}`;

const expressionOf = (term: Term): string =>
  `(${[...new Set([term.words, partsOfTerm(term)].map((words) => phrase(words, term.prefix)))].join(" OR ")})`;

const isCommon = (sql: Sql, shelf: Shelf, expression: string): boolean =>
  sql.json<number>(`select count(*) from (select 1 from ${shelf}(?) limit ${common})`, expression) === common;

/** One way for a passage to be found. */
interface Plan {
  readonly matching: string;
  /** What a passage must match too, at no gain to its score. */
  readonly besides?: string | undefined;
  /** Without it, BM25 scores every match. With it, the matches are too many: each scores its grade times this. */
  readonly factor?: number;
}

const plansFor = (sql: Sql, shelf: Shelf, { terms, any }: IndexQuery): Array<Plan> => {
  const expressions = terms.map(expressionOf);
  const telling = expressions.filter((expression) => !isCommon(sql, shelf, expression));
  const frequent = expressions.filter((expression) => !telling.includes(expression));
  const words = terms.flatMap((term) => term.words);
  const all = expressions.join(" AND ");
  // Words that stand together as they were typed count for more.
  const together = terms.length > 1 ? [phrase(words)] : [];
  const plans: Array<Plan> = [];
  if (telling.length > 0) {
    const matching = [...together, `(${telling.join(any ? " OR " : " AND ")})`].join(" OR ");
    plans.push({ matching, besides: any || frequent.length === 0 ? undefined : all });
  } else {
    const stresses = terms.flatMap((term) => term.words.map((word) => phrase([stressed(word)], term.prefix)));
    plans.push(
      ...together.map((matching) => ({ matching, factor: 2 })),
      { matching: [...stresses, all].join(" AND "), factor: 1.5 },
      { matching: all, factor: 1 },
    );
  }
  if (any && terms.length > 1 && frequent.length > 0) plans.push({ matching: frequent.join(" OR "), factor: 0.01 });
  return plans;
};

const passageId = `words.rowid % ${gradeUnit}`;

const weight = `case kind ${Object.entries(weights)
  .map(([kind, value]) => `when '${kind}' then ${value}`)
  .join(" ")} end`;

/** Passes over older passages without looking them up. */
const fromFirstSince = `and ${passageId} >= (select id from passages
  where entry >= (select min(id) from entries indexed by entries_by_time where time >= ?5) order by entry, id limit 1)`;

const withFile = `and (stream, iif(turn, turn, -version)) in (
  select stream, iif(turn, turn, -version) from files cross join entries on id = entry where instr(paths, ?7))`;

/** Looks at up to ?8 passages, and gives each turn by its best. Among equal grades, the later passage wins. */
const ranking = (shelf: Shelf, { since, file }: IndexQuery, { factor, besides }: Plan): string => `
  with found as materialized (
    select passages.*, stream, version, turn, time,
      ${factor === undefined ? `-bm25(words.${shelf}) * ${weight}` : `words.rowid / ${gradeUnit}e1`} score
    from ${shelf}(?1) words cross join passages on passages.id = ${passageId} cross join entries on entries.id = entry
    where instr(?4, kind) and time >= ?5 and runtime = coalesce(?6, runtime)
      ${besides === undefined ? "" : `and +words.rowid in (select rowid from ${shelf}(?2))`}
      ${since === undefined ? "" : fromFirstSince} ${file === undefined ? "" : withFile}
    order by words.rowid desc limit ?8
  ), best as (
    select *, max(score) top from found group by stream, iif(turn, turn, -version) order by top desc, time desc limit ?3
  )
  select json_object('seen', (select count(*) from found), 'candidates', json_group_array(json_object(
    'stream', (select name from streams where streams.id = stream), 'version', version, 'turn', turn, 'time', time,
    'kind', kind, 'part', part, 'start', start, 'end', finish, 'at', at, 'number', number, 'score', top
  ))) from best`;

const noLimit = -1;

const findBy = (sql: Sql, shelf: Shelf, query: IndexQuery, plan: Plan, limit: number): Array<Candidate> => {
  const { kinds, since = 0, runtime = null, file = "" } = query;
  const { matching, besides = null, factor } = plan;
  const values = [matching, besides, limit, kinds.join(), since, runtime, JSON.stringify(file).slice(1, -1)];
  // One turn may hold any number of the best passages.
  for (let depth = factor === undefined ? noLimit : limit * 2; ; depth *= 4) {
    const { seen, candidates } = sql.json<{ seen: number; candidates: Array<Candidate> }>(
      ranking(shelf, query, plan),
      ...values,
      depth,
    );
    if (seen !== depth || candidates.length === limit)
      return candidates.map((each) => ({ ...each, score: each.score * (factor ?? 1) }));
  }
};

export const find = (sql: Sql, query: IndexQuery, limit: number): Array<Candidate> => {
  const best = new Map<string, Candidate>();
  for (const shelf of shelves) {
    if (best.size >= limit || !query.kinds.some((kind) => shelfOf(kind) === shelf)) continue;
    const found = plansFor(sql, shelf, query).flatMap((plan) => findBy(sql, shelf, query, plan, limit));
    for (const each of found.toSorted((a, b) => b.score - a.score)) {
      const key = `${each.stream} ${each.turn || -each.version}`;
      if (!best.has(key)) best.set(key, { ...each, score: shelf === "said" ? each.score : -1 / each.score });
    }
  }
  return [...best.values()].slice(0, limit);
};

export const streamsWith = (sql: Sql, terms: ReadonlyArray<Term>): Array<string> => {
  const passages = shelves.map((shelf) => `select ${passageId} from json_each(?1) term, ${shelf}(term.value) words`);
  return sql.json(
    `select json_group_array(name) from streams where id in (select stream from entries where id in (
      select entry from passages where id in (${passages.join(" union ")})))`,
    JSON.stringify(terms.map(({ words, prefix }) => phrase(words, prefix))),
  );
};
