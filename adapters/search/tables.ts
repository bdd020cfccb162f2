import type { EntryText, Passage, PassageKind } from "../../core/search/passages.ts";
import { indexed, stressesIn } from "../../core/search/words.ts";
import type { DatabaseShape } from "../database/database.ts";
import { followerTables, type IndexTables } from "../database/follower.ts";

/** What was said is a small share of the text, and is searched first. What tools were given and gave is the rest. */
export const shelves = ["said", "done"] as const;
export type Shelf = (typeof shelves)[number];

export const shelfOf = (kind: PassageKind): Shelf => (kind === "tool" || kind === "output" ? "done" : "said");

export const weights: Readonly<Record<PassageKind, number>> = {
  thought: 1.5,
  prompt: 1.3,
  tool: 1.2,
  reply: 1.1,
  output: 1,
  thinking: 0.6,
  summary: 0.6,
};

const usualLength = 500;

/** In tenths, what BM25 would make of one occurrence of a word in the passage, by its length and kind. */
const gradeOf = ({ kind, text }: Passage): number =>
  Math.ceil((10 * weights[kind] * 2.2) / (1.3 + (0.9 * text.length) / usualLength));

/**
 * On a shelf, a passage's rowid is its grade times this, plus its id. FTS5 keeps each word's passages in the order of
 * their rowids, so a search can begin with the best and stop early.
 */
export const gradeUnit = 2 ** 32;

/** Counting words takes long, so only what was said has its stresses. */
const wordsFor = ({ kind, text }: Passage): string =>
  [indexed(text), ...(shelfOf(kind) === "said" ? stressesIn(text) : [])].join(" ");

// The shelves hold no text, only where each word is. Few, large segments make the first indexing quicker.
const createShelf = (shelf: Shelf): string => `
  create virtual table db.${shelf} using fts5 (text, content = '', contentless_delete = 1, tokenize = ascii);
  insert into ${shelf} (${shelf}, rank) values ('hashsize', ${32 * 2 ** 20}), ('automerge', 16), ('crisismerge', 48)`;

export const shape: DatabaseShape = {
  version: 2,
  tables: `${followerTables};
    create table db.masks (only integer primary key, version int);
    create table db.entries (id integer primary key, stream int, version int, turn int, time int, runtime text);
    create index db.entries_by_time on entries (time);
    create table db.files (entry integer primary key, paths text);
    create table db.passages (
      id integer primary key, entry int, grade int, kind text, part int, start int, finish int, at int, number int);
    create index db.passages_by_entry on passages (entry);
    ${shelves.map(createShelf).join(";")}`,
};

const columns = (count: number): string => Array.from({ length: count }, (_, at) => `value ->> ${at}`).join(", ");

export const tables: IndexTables<ReadonlyArray<EntryText>> = {
  insert: (sql, entries) => {
    let id = sql.json<number>("select coalesce(max(id), 0) from passages");
    const rows: Array<unknown> = [];
    // This table is in the connection's memory.
    sql.run("create table if not exists main.staged (id integer primary key, shelf text, text text)");
    const texts = entries.flatMap(({ content, ...place }) => content.map((text) => ({ ...place, ...text })));
    for (const { stream, version, turn, time, runtime, files, passages } of texts) {
      if (passages.length + files.length === 0) continue;
      const entry = sql.run("insert into entries values (null, ?, ?, ?, ?, ?)", stream, version, turn, time, runtime);
      if (files.length > 0) sql.run("insert into files values (?, ?)", entry, JSON.stringify(files));
      for (const passage of passages) {
        const { kind, part, start, end, at, number } = passage;
        const grade = gradeOf(passage);
        rows.push([++id, entry, grade, kind, part, start, end, at, number]);
        sql.run("insert into staged values (?, ?, ?)", grade * gradeUnit + id, shelfOf(kind), wordsFor(passage));
      }
    }
    sql.run(`insert into passages select ${columns(9)} from json_each(?)`, JSON.stringify(rows));
  },
  afterInserting: `${shelves
    .map((shelf) => `insert into ${shelf} (rowid, text) select id, text from staged where shelf = '${shelf}';`)
    .join("")} delete from staged`,
  remove: (sql, stream) => {
    const entries = "select id from entries where stream = ?";
    const rowids = `select grade * ${gradeUnit} + id from passages where entry in (${entries})`;
    for (const shelf of shelves) sql.run(`delete from ${shelf} where rowid in (${rowids})`, stream);
    for (const table of ["passages", "files"]) sql.run(`delete from ${table} where entry in (${entries})`, stream);
    sql.run("delete from entries where stream = ?", stream);
  },
  // Until its segment is written again, a deleted passage's words are still in the file.
  afterRemoving: (sql) => shelves.forEach((shelf) => sql.run(`insert into ${shelf} (${shelf}) values ('optimize')`)),
};
