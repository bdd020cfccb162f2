import { randomUUID } from "node:crypto";
import type { Level } from "level";
import { parseJson } from "../../core/log/codec.ts";
import type { Changes } from "../../core/log/event-store.ts";
import { digest, EMPTY, type Frame, type Sealed, splitTags, type Tip, unseal } from "./frame.ts";
import type { Medium, Receipt } from "./medium.ts";
import { NO_BYTES } from "./packing.ts";

/** In Node, `level` is LevelDB, which can compact. Its types cover only what browsers have too. */
export type Database = Level & { compactRange(start: string, end: string): Promise<void> };

const DURABLY = { sync: true };
const ERASING = "erasing";
const CHANGES = "change!";

const sortable = (count: number): string => String(Math.min(count, Number.MAX_SAFE_INTEGER)).padStart(16, "0");
const under = (prefix: string): { gte: string; lt: string } => ({ gte: prefix, lt: `${prefix}~` });

const RECEIPTS = "receipt!";
const receiptKey = (stream: string): string => RECEIPTS + stream;
const recordsOf = (stream: string): string => `stream!${stream}!`;
const linesOf = (stream: string): string => `${recordsOf(stream)}line!`;
const lineKey = (stream: string, version: number): string => linesOf(stream) + sortable(version);
const bodyKey = (stream: string, version: number): string => `${recordsOf(stream)}body!${sortable(version)}`;
/** By digest, because LevelDB copies keys into its manifest, where a drop cannot reach them. */
const taggedWith = (stream: string, tag: string): string => `${recordsOf(stream)}tag!${digest(JSON.stringify(tag))}!`;

export class LevelMedium implements Medium {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async tip(stream: string): Promise<Tip> {
    // An iterator takes three trips to the thread pool, so it is only for a stream that does not end as its receipt says.
    const { version } = this.receipt(stream);
    const last = version === 0 ? EMPTY : unseal(stream, this.#db.getSync(lineKey(stream, version)) ?? "");
    if (last && this.#db.getSync(lineKey(stream, version + 1)) === undefined) return last;
    let damaged = false;
    for await (const line of this.#db.values({ ...under(linesOf(stream)), reverse: true })) {
      const frame = unseal(stream, line);
      if (frame !== undefined) return { ...frame, damaged };
      damaged = true;
    }
    return { ...EMPTY, damaged };
  }

  lines(stream: string, from: number, to: number): Promise<ReadonlyArray<string>> | ReadonlyArray<string> {
    if (from === to) return [this.#db.getSync(lineKey(stream, from)) ?? []].flat();
    return this.#db.values({ gte: lineKey(stream, from), lte: lineKey(stream, to) }).all();
  }

  async *tagged(stream: string, tag: string, to: number): AsyncGenerator<string> {
    const prefix = taggedWith(stream, tag);
    for await (const version of this.#db.values({ gte: prefix, lte: prefix + sortable(to), reverse: true })) {
      yield this.#db.getSync(lineKey(stream, Number(version))) ?? "";
    }
  }

  body(stream: string, { version }: Frame): Uint8Array {
    const options = { valueEncoding: "view", fillCache: false };
    return this.#db.getSync<string, Uint8Array>(bodyKey(stream, version), options) ?? NO_BYTES;
  }

  /** The records can do without it, so one that is unreadable counts as none. */
  receipt(stream: string): Receipt {
    return (parseJson(this.#db.getSync(receiptKey(stream)) ?? "null") as Receipt | undefined) ?? { version: 0 };
  }

  /** A change is the key `change!<count>` with the value `<random> <stream>`; a position is the two together. */
  async changes(since: string | undefined): Promise<Changes> {
    const position = (await this.#lastChange())?.join("=") ?? "";
    const [key = "", value] = since?.split("=") ?? [];
    if (value === undefined || !key.startsWith(CHANGES) || this.#db.getSync(key) !== value) {
      const keys = await this.#db.keys(under(RECEIPTS)).all();
      return { streams: keys.map((receipt) => receipt.slice(RECEIPTS.length)), position, complete: true };
    }
    const later = await this.#db.values({ gt: key, lt: under(CHANGES).lt }).all();
    const streams = new Set(later.map((change) => change.slice(change.indexOf(" ") + 1)));
    return { streams: [...streams], position, complete: false };
  }

  async write(stream: string, tip: Tip, records: ReadonlyArray<Sealed>): Promise<void> {
    const before = this.receipt(stream);
    const reissued = before.reissued ?? (tip.version < before.version ? tip.version + 1 : undefined);
    const receipt: Receipt = { version: tip.version + records.length, reissued };
    const batch = (await this.#beginChange(stream)).put(receiptKey(stream), JSON.stringify(receipt));
    for (const { version, line, body, tags } of records) {
      batch.put(lineKey(stream, version), line);
      if (body.length > 0) batch.put<string, Uint8Array>(bodyKey(stream, version), body, { valueEncoding: "view" });
      for (const tag of splitTags(tags)) batch.put(taggedWith(stream, tag) + sortable(version), String(version));
    }
    await batch.write(DURABLY);
  }

  async erase(stream: string): Promise<void> {
    // Compaction leaves a value alone if its deletion is in the same table, so the values go to tables first.
    await this.#compact(stream);
    const keys = await this.#db.keys(under(recordsOf(stream))).all();
    const batch = (await this.#beginChange(stream)).del(receiptKey(stream)).put(ERASING, stream);
    for (const key of keys) batch.del(key);
    await batch.write(DURABLY);
    await this.finishErasing();
  }

  /** Deleted values stay on disk until they are compacted, which a crash may have prevented. */
  async finishErasing(): Promise<void> {
    const stream = this.#db.getSync(ERASING);
    if (stream === undefined) return;
    await this.#compact(stream);
    await this.#db.del(ERASING);
  }

  #compact(stream: string): Promise<void> {
    const { gte, lt } = under(recordsOf(stream));
    return this.#db.compactRange(gte, lt);
  }

  async #lastChange(): Promise<[string, string] | undefined> {
    return (await this.#db.iterator({ ...under(CHANGES), reverse: true, limit: 1 }).all())[0];
  }

  async #beginChange(stream: string): Promise<ReturnType<Database["batch"]>> {
    const count = Number((await this.#lastChange())?.[0].slice(CHANGES.length) ?? 0);
    return this.#db.batch().put(CHANGES + sortable(count + 1), `${randomUUID()} ${stream}`);
  }
}
