// What `log` and `show` print of the user's own commits.
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { findProjectAgent, inAgent } from "../../../core/agents/agents.ts";
import { type AgitError, NotFound } from "../../../core/errors.ts";
import { uncommittedTurns } from "../../../core/links/links.ts";
import { why } from "../../../core/links/why.ts";
import { type Chapter, branchStory } from "../../../core/reasoning/story.ts";
import { catchUpProject } from "../../../core/record/watchlist.ts";
import type { AppServices } from "../../layers.ts";
import { checkpointLines, reasoningJson, short } from "../../render/reasoning.ts";
import { whyJson, whyText } from "../../render/why.ts";
import type { ShellServices } from "../../shell/command.ts";
import { count, isoTime, relativeTime } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";
import { truncate } from "../../terminal/table.ts";
import { bold, cyan, dim, lines, type Text, yellow } from "../../terminal/text.ts";
import { tellWhatGitDid } from "./notices.ts";

type Step = Effect.fn.Return<void, AgitError, AppServices | ShellServices>;

const chapterJson = ({ commit, reasoning, turns }: Chapter): Record<string, unknown> => ({
  kind: "reasoning",
  codeCommit: commit.id,
  subject: commit.subject,
  time: isoTime(commit.authoredAt),
  ...reasoningJson(reasoning),
  ...(reasoning.length === 0 ? { message: commit.subject } : {}),
  turns: turns.map(({ ref, runtime, nativeId, subject, evidence }) => ({ ref, runtime, nativeId, subject, evidence })),
});

const turnsListed = 5;

export const chapterText = ({ commit, reasoning, turns }: Chapter, columns: number): Text =>
  lines([
    [
      yellow(short(commit.id)),
      " ",
      bold(commit.subject),
      dim(`  ${commit.author} · ${relativeTime(commit.authoredAt)}`),
    ],
    ...reasoning.flatMap((checkpoint) => checkpointLines(checkpoint, commit.subject)),
    ...turns.slice(0, turnsListed).map(({ ref, subject }) => truncate(["  ", cyan(ref), "  ", subject], columns)),
    ...(turns.length > turnsListed ? [dim(`  and ${count(turns.length - turnsListed, "more turn")}`)] : []),
  ]);

const empty =
  "No commit of this branch has reasoning or turns behind it yet. `agit commit` binds thoughts to one, and `agit log @` lists a session.";

export const printStory = Effect.fnUntraced(function* (limit: number | undefined): Step {
  const output = yield* Output;
  yield* Effect.all([catchUpProject, tellWhatGitDid], { concurrency: 2 });
  const agent = yield* findProjectAgent;
  if (agent === undefined) return yield* output.list(Stream.empty, { text: () => "", empty });
  const print = Effect.gen(function* () {
    const uncommitted = output.json ? 0 : (yield* uncommittedTurns).length;
    const waiting = uncommitted > 0 ? [dim(`${count(uncommitted, "turn")} not yet in any commit`)] : [];
    const chapters = limit === undefined ? branchStory : Stream.take(branchStory, limit);
    let listed = false;
    yield* output.list(chapters, {
      json: chapterJson,
      text: (chapter, index) => {
        listed = true;
        const above = index === 0 ? waiting.flatMap((line) => [line, ""]) : [""];
        return lines([...above, chapterText(chapter, output.columns)]);
      },
    });
    if (listed || output.json) return;
    yield* Effect.forEach(waiting, output.print);
    if (limit !== 0) yield* output.note(empty);
  });
  return yield* inAgent(agent, print);
});

/** Shows a code commit, or fails as the search for a session of that name did. */
export const showCommit = Effect.fnUntraced(function* (revision: string, full: boolean, noSession: AgitError): Step {
  const answer = yield* Effect.catchTag(why(revision), ["NotFound", "Precondition"], () =>
    Effect.fail(
      noSession._tag === "NotFound" && /^[0-9a-f]{7,64}$/.test(revision)
        ? new NotFound({ message: `There is no session or commit ${revision}.`, fix: noSession.fix })
        : noSession,
    ),
  );
  yield* tellWhatGitDid;
  const json = { ...whyJson(answer), kind: "reasoning", codeCommit: answer.commit?.id };
  yield* (yield* Output).result(json, () => whyText(answer, full));
});
