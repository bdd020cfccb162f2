/** Bytes to look for, one character a byte. */
export interface Needle {
  readonly bytes: string;
}

/** Called for each occurrence; those of one needle come in order. */
type Visit<N> = (needle: N, start: number) => void;

interface Filed<N> {
  readonly needle: N;
  /** Where the window lies in the needle. */
  readonly offset: number;
  readonly next: Filed<N> | undefined;
}

const WIDEST_WINDOW = 8;
const GRAM = 4;
const TABLE_BITS = 18;

const slot = (gram: number): number => Math.imul(gram, 0x9e3779b1) >>> (32 - TABLE_BITS);

const windowKey = (low: number, high: number): number => (Math.imul(low, 0x85ebca6b) ^ high) >> 1;

const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

const occursAt = (content: Buffer, bytes: string, start: number): boolean => {
  for (let i = 0; i < bytes.length; i++) if (content[start + i] !== bytes.charCodeAt(i)) return false;
  return true;
};

/**
 * Finds many needles in one pass, at a cost that hardly depends on their number. Each is filed under one window of
 * itself: 8 bytes, or as many as the shortest has. Wherever an 8-byte window lies, one of its five 4-byte grams starts at
 * a multiple of five, so only those places are read. A needle shorter than a gram takes a pass of its own.
 */
export const searcher = <N extends Needle>(needles: ReadonlyArray<N>): ((content: Buffer, visit: Visit<N>) => void) => {
  const short: Array<N> = [];
  const width = needles.reduce(
    (least, { bytes: { length } }) => (length < GRAM ? least : Math.min(least, length)),
    WIDEST_WINDOW,
  );
  const lastGram = width - GRAM;
  const stride = lastGram + 1;
  /** For each gram, a bit for each place that it has in some window. */
  const places = new Uint8Array(1 << TABLE_BITS);
  const filed = new Map<number, Filed<N>>();

  const all = viewOf(Buffer.from(needles.map(({ bytes }) => bytes).join(""), "latin1"));
  let end = 0;
  needles.forEach((needle) => {
    const start = end;
    end += needle.bytes.length;
    if (end - start < GRAM) return void short.push(needle);
    // Keys share their beginnings, so start from the end, and move on from a window that is taken.
    let at = end - width + 1;
    let key: number;
    do key = windowKey(all.getInt32(--at, true), all.getInt32(at + lastGram, true));
    while (at > start && filed.has(key));
    filed.set(key, { needle, offset: at - start, next: filed.get(key) });
    for (let place = 0; place < stride; place++) places[slot(all.getInt32(at + place, true))]! |= 1 << place;
  });

  const tryWindows = (content: Buffer, view: DataView, at: number, bits: number, visit: Visit<N>): void => {
    for (let place = lastGram; place >= 0; place--) {
      const start = at - place;
      if (!(bits & (1 << place)) || start < 0 || start + width > content.length) continue;
      const low = view.getInt32(start, true);
      const high = view.getInt32(start + lastGram, true);
      if (!(places[slot(low)]! & 1 && places[slot(high)]! & (1 << lastGram))) continue;
      for (let entry = filed.get(windowKey(low, high)); entry; entry = entry.next) {
        const { needle, offset } = entry;
        if (occursAt(content, needle.bytes, start - offset)) visit(needle, start - offset);
      }
    }
  };

  return (content, visit) => {
    for (const needle of short) {
      const bytes = Buffer.from(needle.bytes, "latin1");
      for (let at = content.indexOf(bytes); at >= 0; at = content.indexOf(bytes, at + 1)) visit(needle, at);
    }
    if (filed.size === 0) return;
    const view = viewOf(content);
    for (let at = 0, last = content.length - GRAM; at <= last; at += stride) {
      const bits = places[slot(view.getInt32(at, true))]!;
      if (bits !== 0) tryWindows(content, view, at, bits, visit);
    }
  };
};
