import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { Locating } from "../../core/agents/agents.ts";
import type { Whereabouts } from "../../core/agents/home.ts";
import type { AgitError } from "../../core/errors.ts";
import { ifRecorded } from "../../core/reasoning/thoughts.ts";
import { currentMasking } from "../../core/secrets/masks.ts";
import type { Secrets } from "../../core/secrets/secrets.ts";
import { mapStrings, render, type Text } from "../terminal/text.ts";

/** Of the clients' limits the lowest is Codex's, which cuts out the middle past 10,000 bytes for some models. */
const pageBytes = 9000;

/** Where the first page ends: at a line's end if one is near, and never inside a character. */
const endOfPage = (bytes: Buffer): number => {
  const line = bytes.lastIndexOf("\n", pageBytes - 1) + 1;
  if (line > pageBytes * 0.8) return line;
  let end = pageBytes;
  while (((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  return end;
};

/** Hides this project's secrets, also in what no use case masks: shared files, branch names, the cause of a failure. */
const projectMask: Effect.Effect<(text: string) => string, AgitError, Locating | Whereabouts | Secrets> = ifRecorded(
  Effect.map(currentMasking, ({ text }) => text),
  (text: string) => text,
);

/** One page of a reply, masked before it is cut. Paragraphs past that page are never made. */
export const pageOf = Effect.fnUntraced(function* <E, R>(
  paragraphs: Stream.Stream<Text, E, R>,
  wanted: number = 1,
  empty: string = "",
): Effect.fn.Return<string, E | AgitError, R | Locating | Whereabouts | Secrets> {
  const mask = yield* projectMask;
  let [page, unread] = [1, Buffer.alloc(0)];
  yield* Stream.runForEachWhile(paragraphs, (paragraph) =>
    Effect.sync(() => {
      const gap = unread.length > 0 ? "\n\n" : "";
      unread = Buffer.concat([unread, Buffer.from(gap + render(mapStrings(paragraph, mask), false))]);
      for (; page < wanted && unread.length > pageBytes; page++) unread = unread.subarray(endOfPage(unread));
      return unread.length <= pageBytes;
    }),
  );
  if (page < wanted) return `There is no page ${wanted}: the last is page ${page}.`;
  return unread.length <= pageBytes
    ? unread.toString() || empty
    : `${unread.toString("utf8", 0, endOfPage(unread))}\n[More: call again with page ${page + 1}.]`;
});
