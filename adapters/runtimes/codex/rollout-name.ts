import { safeName } from "../native-file.ts";

const pattern = /^rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-([^_]+)(?:_(.+))?\.jsonl$/;

export interface RolloutName {
  readonly threadId: string;
  /** The thread's own id for its first file; a rewind starts another. */
  readonly segment: string;
}

export const readName = (file: string): RolloutName | undefined => {
  const [, threadId, segment] = pattern.exec(file) ?? [];
  return threadId ? { threadId, segment: segment ?? threadId } : undefined;
};

/** Always in UTC, so that a renamed file gets the same name again. */
export const rolloutName = (time: number, threadId: string, segment: string): string => {
  const stamp = new Date(Math.min(Math.max(time, 0), Date.UTC(9999, 0))).toISOString().slice(0, 19);
  const suffix = segment === threadId ? "" : `_${safeName(segment)}`;
  return `rollout-${stamp.replaceAll(":", "-")}-${safeName(threadId)}${suffix}.jsonl`;
};
