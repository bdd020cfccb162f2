import type { Frame } from "./frame.ts";

const mostFrames = 10_000;

export interface RecentFrames {
  note(stream: string, frames: ReadonlyArray<Frame>): void;
  /** It may be another version's frame, or one that has been dropped since. */
  at(stream: string, version: number): Frame | undefined;
  clear(): void;
}

/** Bodies are mostly opened soon after their headers were read, and then need not be looked up again. */
export const recentFrames = (): RecentFrames => {
  const runs = new Map<string, ReadonlyArray<Frame>>();
  let noted = 0;
  const clear = (): void => {
    runs.clear();
    noted = 0;
  };
  return {
    note: (stream, frames) => {
      // A look at one record does not end the reading of a longer run.
      const isGlance = frames.length === 1 && (runs.get(stream)?.length ?? 0) > 1;
      if (isGlance || frames.every(({ bodySize }) => bodySize === 0)) return;
      if (noted > mostFrames) clear();
      runs.set(stream, frames);
      noted += frames.length;
    },
    at: (stream, version) => {
      const run = runs.get(stream);
      return run?.[version - (run[0]?.version ?? 0)];
    },
    clear,
  };
};
