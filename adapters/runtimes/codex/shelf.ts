import { basename, dirname, join } from "node:path";
import { addTo } from "../groups.ts";
import { filesUnder, namesIn } from "../walk.ts";
import { type Head, headOf } from "./head.ts";
import { codexHome } from "./home.ts";
import { readName, rolloutName } from "./rollout-name.ts";

export const rolloutFolders = (): Array<string> => ["sessions", "archived_sessions"].map((it) => join(codexHome(), it));

/** A hook must be `quick`. It runs after every turn, so the sub-agents it has yet to see are among the latest rollouts. */
export type Search = "quick" | "thorough";
const quickNeighbours = 32;

const stampOf = (path: string): string => basename(path).slice(0, "rollout-0000-00-00T00-00-00".length);

const dayMs = 24 * 60 * 60 * 1000;

/** The `sessions` folder above a rollout that is filed by day. */
const rootOf = (path: string): string | undefined => /^(.*)[\\/]\d{4}[\\/]\d\d[\\/]\d\d$/.exec(dirname(path))?.[1];

/** The folders in which a rollout begun at `time` may be filed, whatever the time zone. */
const daysAround = (root: string, time: number): Array<string> =>
  [-dayMs, 0, dayMs].map((shift) => join(root, ...new Date(time + shift).toISOString().slice(0, 10).split("-")));

/** A version 7 UUID begins with the time at which it was made. */
const birthOf = (id: string): number | undefined =>
  /^[0-9a-f]{8}-[0-9a-f]{4}-7/.test(id) ? Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16) : undefined;

/** The rollouts met so far. It lists folders as they are needed, and opens a file only once its name matters. */
export class Shelf {
  readonly #heads = new Map<string, Head | undefined>();
  readonly #listed = new Set<string>();
  readonly #pathsById = new Map<string, Array<string>>();
  readonly #unopened = new Set<string>();
  readonly #byId = new Map<string, Array<Head>>();
  readonly #byParent = new Map<string, Array<Head>>();

  open(path: string): Head | undefined {
    if (this.#heads.has(path)) return this.#heads.get(path);
    const head = headOf(path);
    this.#heads.set(path, head);
    this.#unopened.delete(path);
    if (head === undefined) return undefined;
    for (const id of new Set([head.threadId, head.segment])) addTo(this.#byId, id, head);
    if (head.parentId !== undefined) addTo(this.#byParent, head.parentId, head);
    return head;
  }

  /** A rollout of the thread or segment `id`: beside `near`, or else in the client's folder. */
  seek(id: string, near?: Head): Head | undefined {
    const [root, born] = [near && rootOf(near.path), birthOf(id)];
    const roots = [...(root === undefined ? [] : [root]), ...rolloutFolders()];
    const searches = [
      (): void => this.#list(near ? [dirname(near.path)] : []),
      (): void => this.#list(born === undefined ? [] : roots.flatMap((each) => daysAround(each, born))),
      ...roots.map((each) => (): void => this.#list([each], filesUnder)),
    ];
    for (const search of searches) {
      search();
      const [found] = this.#withId(id);
      if (found !== undefined) return found;
    }
    return undefined;
  }

  /** Every file of a thread. Each leads back by its `history_base`, and on by the days on which it was written. */
  filesOf(head: Head): Array<Head> {
    const files = new Set([head]);
    for (const each of files) {
      const root = rootOf(each.path);
      const days = root === undefined ? [] : [each.modifiedAt, Date.now()].flatMap((time) => daysAround(root, time));
      this.#list([dirname(each.path), ...days]);
      if (each.base !== undefined) this.seek(each.base.segment, each);
      for (const other of this.#withId(head.threadId)) files.add(other);
    }
    return [...files];
  }

  /** Only its head tells whose sub-agent a rollout is, so this opens those begun while the thread was at work. */
  openNeighbours(first: Head, files: ReadonlyArray<Head>, search: Search): void {
    const root = rootOf(first.path);
    if (search === "thorough" && root !== undefined) this.#list([root], filesUnder);
    const since = stampOf(readName(basename(first.path)) ? first.path : first.name);
    const until = stampOf(rolloutName(Math.max(...files.map(({ modifiedAt }) => modifiedAt)) + dayMs, "", ""));
    const during = [...this.#unopened].filter((path) => stampOf(path) >= since && stampOf(path) <= until);
    const latestFirst = during.toSorted((a, b) => (stampOf(a) < stampOf(b) ? 1 : -1));
    for (const path of search === "quick" ? latestFirst.slice(0, quickNeighbours) : latestFirst) this.open(path);
  }

  childrenOf(threadId: string): ReadonlyArray<Head> {
    return this.#byParent.get(threadId) ?? [];
  }

  #withId(id: string): ReadonlyArray<Head> {
    for (const path of this.#pathsById.get(id) ?? []) this.open(path);
    return this.#byId.get(id) ?? [];
  }

  #list(folders: ReadonlyArray<string>, deeply?: (folder: string) => Array<string>): void {
    for (const folder of folders) {
      const key = deeply ? join(folder, "**") : folder;
      if (this.#listed.has(key)) continue;
      this.#listed.add(key);
      for (const path of deeply?.(folder) ?? namesIn(folder).map((name) => join(folder, name))) {
        const named = this.#heads.has(path) ? undefined : readName(basename(path));
        if (named === undefined) continue;
        this.#unopened.add(path);
        for (const id of new Set([named.threadId, named.segment])) addTo(this.#pathsById, id, path);
      }
    }
  }
}
