// An OpenCode session, in the shape of its export, to and from the rows that settlement reads.
import { standing } from "../document.ts";
import { Anything, lenient, List, Text } from "../lenient.ts";
import { infoFields, rowFields, timeFields } from "./fields.ts";

const exportFields = lenient({ messages: List });
const compactionFields = lenient({ tail_start_id: Text });
const progressFields = lenient({ type: Text, state: Anything, status: Text });

const infoOf = (message: unknown): ReturnType<typeof infoFields> => infoFields(rowFields(message).info);

export const rowId = (created: number, tie: number): string => `${created}.${tie}`;

const isBeingWritten = (part: unknown): boolean => {
  const { type, state } = progressFields(part);
  return type === "step-start" || ["pending", "running"].includes(progressFields(state).status ?? "");
};

/**
 * OpenCode is still writing its latest answer until that is completed, and a prompt until that has a part. An export
 * that another program made may mark no answer as completed, so there the parts must show it too.
 */
const finished = (messages: ReadonlyArray<unknown>, live: boolean): ReadonlyArray<unknown> => {
  const at = messages.findLastIndex((message) => infoOf(message).role === "assistant");
  const { time, error } = infoOf(messages[at]);
  const parts = rowFields(messages[at]).parts ?? [];
  const isOpen = at >= 0 && !timeFields(time).completed && !error;
  if (isOpen && (live || parts.length === 0 || parts.some(isBeingWritten))) return messages.slice(0, at);
  return at < messages.length - 1 && !rowFields(messages.at(-1)).parts?.length ? messages.slice(0, -1) : messages;
};

/**
 * A header, and then each message with the row that it comes `after`, and a summary with those that it `keeps`. A
 * row's id is its time, since a fork gives messages new ids and leaves their times.
 */
export const rowsOf = (session: unknown, live: boolean): Array<object> => {
  const all = exportFields(session).messages ?? [];
  const rows: Array<object> = [{ info: rowFields(session).info }];
  const ids: Array<string> = [];
  const places = new Map<unknown, number>();
  const ties = new Map<number, number>();
  for (const message of finished(all, live)) {
    const { id: own, parentID, summary, time } = infoOf(message);
    const created = timeFields(time).created ?? 0;
    const tie = ties.get(created) ?? 0;
    const id = rowId(created, tie);
    const request = summary === true ? places.get(parentID) : undefined;
    const tail = rowFields(all[request ?? -1]).parts?.map((part) => places.get(compactionFields(part).tail_start_id));
    const start = tail?.find((place) => place !== undefined);
    const keeps = start === undefined ? undefined : ids.slice(start, request);
    const { info, parts } = rowFields(message);
    rows.push({ id, after: ids.at(-1) ?? null, keeps, info, parts });
    ties.set(created, tie + 1);
    places.set(own ?? id, ids.push(id) - 1);
  }
  return rows;
};

/** What `opencode import` needs to know of a session. */
export const sessionInfo = (id: string, title: string, directory: string, time: number): object => ({
  id,
  slug: "agit",
  title,
  version: "0",
  projectID: "global",
  directory,
  time: { created: time, updated: time },
});

export const assemble = (values: ReadonlyArray<unknown>): object => {
  const rows = values.map(rowFields);
  const messages = standing(rows).map(({ info, parts }) => ({ info, parts }));
  const { sessionID, time } = infoOf(messages[0]);
  const header = rows.find(({ id, info }) => info && !id);
  return {
    info: header?.info ?? sessionInfo(sessionID ?? "", "Exported by agit", "/", timeFields(time).created ?? 0),
    messages,
  };
};
