import type { Mask } from "../../../core/secrets/secrets.ts";
import { asBuffer } from "../spelling.ts";
import { assignments } from "./assignments.ts";
import { connections } from "./connections.ts";
import { privateKeys } from "./private-keys.ts";
import { prose } from "./prose.ts";
import type { Rule } from "./rule.ts";
import { vendorKeys } from "./vendor-keys.ts";

const BLOCK = 1 << 19;
/** How far a rule can see behind and ahead of its block. */
const BEHIND = 1 << 13;
const AHEAD = 1 << 15;
const FOLD_CASE = 0x20;

interface Anchor {
  readonly text: string;
  readonly rule: Rule;
  readonly id: number;
}

/** Every anchor, filed under a hash of its first three bytes, so that one pass serves any number of rules. */
interface Index {
  readonly slots: Uint8Array;
  readonly buckets: ReadonlyArray<ReadonlyArray<Anchor>>;
  readonly ruleCount: number;
}

const buildIndex = (): Index => {
  const rules = [...vendorKeys(), ...privateKeys, ...connections, assignments, ...prose];
  const slots = new Uint8Array(1 << 18);
  const buckets: Array<Array<Anchor>> = [[]];
  rules.forEach((rule, id) => {
    for (const text of rule.anchors) {
      let hash = 0;
      for (let i = 0; i < 3; i++) hash = ((hash << 6) ^ (text.charCodeAt(i) | FOLD_CASE)) & 0x3ffff;
      buckets[(slots[hash] ||= buckets.push([]) - 1)]!.push({ text, rule, id });
    }
  });
  return { slots, buckets, ruleCount: rules.length };
};

let index: Index | undefined;

/** The next offset at which an anchor may start, as `offset << 8 | bucket`, or -1. The hot loop, hence the literals. */
const nextCandidate = (block: Uint8Array, from: number, slots: Uint8Array): number => {
  const end = block.length;
  if (from + 2 >= end) return -1;
  let hash = ((block[from]! | 0x20) << 6) ^ (block[from + 1]! | 0x20);
  for (let at = from + 2; at < end; at++) {
    hash = ((hash << 6) ^ (block[at]! | 0x20)) & 0x3ffff;
    if (slots[hash] !== 0) return ((at - 2) << 8) | slots[hash]!;
  }
  return -1;
};

const standsAt = (block: Uint8Array, at: number, anchor: string): boolean => {
  for (let i = anchor.length - 1; i >= 0; i--) {
    if (((block[at + i] ?? 0) | FOLD_CASE) !== (anchor.charCodeAt(i) | FOLD_CASE)) return false;
  }
  return true;
};

const scanBlock = (seen: Buffer, from: number, to: number, report: (mask: Mask) => void): void => {
  const { slots, buckets, ruleCount } = (index ??= buildIndex());
  const text = seen.toString("latin1");
  const block = seen.subarray(0, to + 2);
  const resume = new Int32Array(ruleCount);
  for (let hit = nextCandidate(block, from, slots); hit >= 0; hit = nextCandidate(block, (hit >> 8) + 1, slots)) {
    const at = hit >> 8;
    for (const { text: anchor, rule, id } of buckets[hit & 0xff]!) {
      if (at >= resume[id]! && standsAt(seen, at, anchor)) resume[id] = rule.read(text, at, report) ?? 0;
    }
  }
};

export const scan = (content: Uint8Array | string): ReadonlyArray<Mask> => {
  const bytes = asBuffer(content);
  const found = new Map<string, Mask>();
  const report = (mask: Mask): void => {
    const key = `${mask.after ?? ""}\0${mask.value}`;
    if (!found.has(key)) found.set(key, mask);
  };
  for (let start = 0; start < bytes.length; start += BLOCK) {
    const behind = Math.min(start, BEHIND);
    scanBlock(bytes.subarray(start - behind, start + BLOCK + AHEAD), behind, behind + BLOCK, report);
  }
  return [...found.values()];
};
