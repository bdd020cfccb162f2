import * as Effect from "effect/Effect";
import { Approver } from "../assistant/approver.ts";
import { dispatch, read } from "../assistant/gate.ts";
import { withTouched } from "../assistant/memory.ts";
import { AssistantRun, type AssistantServices } from "../assistant/run.ts";
import { isSecretFile } from "../assistant/secret-files.ts";
import { Checkout } from "../code/checkout.ts";
import { Settings } from "../config/settings.ts";
import { type AgitError, InvalidInput, NotFound } from "../errors.ts";
import { Secrets } from "../secrets/secrets.ts";
import { type Explanation, explainBlock, labelOf } from "./account.ts";
import { type Block, holdsMarkers, isBlock, type SideKey, sideKeys } from "./blocks.ts";
import { type Document, openDocument, resolved } from "./document.ts";
import { unwritable } from "./evaluate.ts";
import { bareLines } from "./lines.ts";
import type { Mechanical } from "./mechanical.ts";
import { abortCommand, adviceOn, continueCommand, typedPath } from "./next-steps.ts";
import { patchFor } from "./patch.ts";
import { Conflicts, type History, type Sides, type Syntax } from "./port.ts";
import { mechanicalAnswer, type Proposal, propose } from "./propose.ts";
import { makeRecall, type Recalling } from "./recorded.ts";

export interface BlockReport extends Explanation {
  readonly outcome: "resolved" | "declined" | "dry-run" | "manual";
  readonly proposal?: Proposal;
  /** Why there is no proposal. */
  readonly note?: string;
}

export interface FileReport {
  readonly path: string;
  readonly resolved: boolean;
  readonly blocks: ReadonlyArray<BlockReport>;
  /** What to do about whatever is not a block. */
  readonly advice: string | undefined;
}

export interface Resolution {
  readonly files: ReadonlyArray<FileReport>;
  /** Every path that still needs work, asked for or not. */
  readonly remaining: ReadonlyArray<string>;
  /** Set when something was written. Without a configured command it is empty. */
  readonly test: string | undefined;
  /** The git commands that go on from here. agit runs none of them. */
  readonly next: ReadonlyArray<string>;
  readonly abort: string | undefined;
}

interface Options {
  /** As typed. By default every file in conflict. */
  readonly file: string | undefined;
  /** Gets each block before anything is proposed for it. */
  readonly onBlock: (explanation: Explanation) => Effect.Effect<void, AgitError>;
}

interface OpenFile {
  readonly document: Document;
  readonly histories: Effect.Effect<Record<SideKey, History>, AgitError>;
  readonly accepted: Map<Block, ReadonlyArray<string>>;
  readonly reports: Array<BlockReport>;
}

type Services = AssistantServices | Checkout | Conflicts | Recalling | Secrets | Settings | Syntax;

const openFile = Effect.fnUntraced(function* (
  document: Document,
  sides: Sides,
): Effect.fn.Return<OpenFile, never, Services> {
  const [{ history }, run, secrets] = [yield* Conflicts, yield* AssistantRun, yield* Secrets];
  const { path, text, versions } = document;
  // A block can lie inside a secret, such as a private key, that only the whole file gives away.
  run.hide([text, versions?.base, versions?.ours, versions?.theirs].flatMap((version) => secrets.scan(version ?? "")));
  const histories = Effect.all(
    { ours: history(sides.ours, path), theirs: history(sides.theirs, path) },
    { concurrency: 2 },
  );
  return { document, histories: yield* Effect.cached(histories), accepted: new Map(), reports: [] };
});

/** Each approved block is written at once, so that stopping halfway loses no decision. */
const offer = Effect.fnUntraced(function* (
  { document, accepted }: OpenFile,
  block: Block,
  explanation: Explanation,
  proposal: Proposal,
): Effect.fn.Return<BlockReport["outcome"], AgitError, Services> {
  const conflicts = yield* Conflicts;
  const { path, number, of } = explanation;
  // The gate remembers a draft and shows it to later models, so a file of secrets has none.
  const draft = isSecretFile(path) ? undefined : proposal.lines.map((line) => `${line}\n`).join("");
  const linesOf = (text: string): ReadonlyArray<string> => (draft === undefined ? proposal.lines : bareLines(text));
  const outcome = yield* dispatch({
    tool: "resolve_conflict",
    draft,
    propose: (text) => ({
      ...proposal,
      title: `Resolve block ${number} of ${of} in ${path}`,
      facts: [
        ["between", sideKeys.map((key) => labelOf(explanation[key])).join(" and ")],
        ["proposed by", proposal.byModel ? proposal.by : `the ${proposal.by} rule, with no model`],
      ],
      body: proposal.explanation,
      diff: patchFor(document, block, linesOf(text), accepted),
      warnings: [
        ...proposal.warnings,
        ...(holdsMarkers(text, document.markerSize) ? ["It still has conflict markers."] : []),
        ...[unwritable(document, block, linesOf(text)) ?? []].flat(),
      ],
    }),
    run: Effect.fnUntraced(function* (text) {
      const fault = unwritable(document, block, linesOf(text));
      if (fault)
        return yield* new InvalidInput({
          message: `The patch was not written. ${fault}`,
          fix: `Edit ${path} by hand.`,
        });
      const next = resolved(document, new Map([...accepted, [block, linesOf(text)]]));
      yield* conflicts.write({ ...document, text: resolved(document, accepted) }, next);
      return accepted.set(block, linesOf(text));
    }),
  });
  return outcome.status === "done" ? "resolved" : outcome.status;
});

const reportOn = ({ document, accepted, reports }: OpenFile): FileReport => {
  const { path, segments, markerSize, versions, blocks } = document;
  const committed = new Set(bareLines(`${versions?.ours ?? ""}\n${versions?.theirs ?? ""}`));
  const plain = segments.flatMap((segment) => (isBlock(segment) ? (accepted.get(segment) ?? []) : bareLines(segment)));
  const hasStrays = plain.some((line) => !committed.has(line) && holdsMarkers(line, markerSize));
  return {
    path,
    resolved: accepted.size === blocks.length && !hasStrays,
    blocks: reports.toSorted((a, b) => a.number - b.number),
    advice: hasStrays ? "It has conflict markers that make no whole block. Edit those by hand." : undefined,
  };
};

/** Explains each conflict block, proposes a patch, and writes those that are approved. It never stages or commits. */
export const resolve = Effect.fn("Conflicts.resolve")(function* ({
  file,
  onBlock,
}: Options): Effect.fn.Return<Resolution, AgitError, Services> {
  const [conflicts, run, approver] = [yield* Conflicts, yield* AssistantRun, yield* Approver];
  const state = yield* (yield* Checkout).state;
  const test = (yield* (yield* Settings).get("testCommand")) ?? "";
  const unmerged = yield* conflicts.unmerged;
  const paths = file === undefined ? unmerged : [yield* conflicts.pathOf(file)];
  const sides = yield* conflicts.sides;
  const found = yield* read(
    "parse_conflicts",
    Effect.forEach(paths, (path) =>
      Effect.flatMap(conflicts.read(path), (conflict): Effect.Effect<OpenFile | FileReport, AgitError, Services> => {
        const opened = conflict.kind === "text" ? openDocument(conflict) : conflict;
        if (!unmerged.includes(path) && !("blocks" in opened && opened.blocks.length > 0)) {
          const message = conflict.kind === "missing" ? `There is no file ${file}.` : `${file} has no conflict.`;
          return Effect.fail(new NotFound({ message, fix: "Run `agit resolve` for every file that has one." }));
        }
        return "blocks" in opened
          ? openFile(opened, sides)
          : Effect.succeed({ path, resolved: false, blocks: [], advice: adviceOn(opened, sides, state) });
      }),
    ),
  );
  const recall = makeRecall();
  const open = found.filter((one) => "document" in one);
  const jobs = open.flatMap((one) =>
    one.document.blocks.map((block) => ({ one, block, mechanical: mechanicalAnswer(one.document, block) })),
  );
  // Under --auto, what needs a person comes first: if there is none, the run ends before it has written anything.
  const asksFirst = run.auto && jobs.some(({ mechanical }) => !mechanical) && (yield* run.usesModel);
  const urgency = ({ mechanical }: { mechanical: Mechanical | undefined }): number =>
    Number(asksFirst && mechanical !== undefined);
  const written = (): ReadonlyArray<string> =>
    open.filter(({ accepted }) => accepted.size > 0).map(({ document }) => document.path);

  yield* Effect.forEach(
    jobs.toSorted((a, b) => urgency(a) - urgency(b)),
    Effect.fnUntraced(function* ({ one, block, mechanical }) {
      const { document, accepted, reports } = one;
      const explanation = yield* explainBlock(document, block, sides, yield* one.histories, recall);
      yield* onBlock(explanation);
      const proposal = yield* propose({ document, block, explanation, accepted }, mechanical);
      reports.push(
        typeof proposal === "string"
          ? { ...explanation, outcome: "manual", note: proposal }
          : { ...explanation, proposal, outcome: yield* offer(one, block, explanation, proposal) },
      );
    }),
  ).pipe(
    Effect.onError(() =>
      written().length > 0
        ? approver.tell(
            "note",
            `The approved patches are written to ${written().join(", ")}. Run the tests before you go on.`,
          )
        : Effect.void,
    ),
  );
  if (written().length > 0) yield* run.learn((learned) => withTouched(learned, written()));

  const files = found.map((one) => ("document" in one ? reportOn(one) : one));
  const done = files.filter((report) => report.resolved).map(({ path }) => path);
  const remaining = [...new Set([...unmerged, ...paths])].filter((path) => !done.includes(path));
  const next = [
    done.length > 0 && `git add ${done.map((path) => typedPath(state, path)).join(" ")}`,
    remaining.length === 0 && continueCommand(state),
  ].filter((command) => typeof command === "string");
  return { files, remaining, test: written().length > 0 ? test : undefined, next, abort: abortCommand(state) };
});
