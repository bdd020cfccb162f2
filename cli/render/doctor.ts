import type { Report } from "../../core/doctor/doctor.ts";
import type { Finding } from "../../core/doctor/finding.ts";
import type { HookState } from "../../core/doctor/machine.ts";
import type { Mended } from "../../core/doctor/repair.ts";
import type { Salvaged } from "../../core/doctor/salvage.ts";
import { byteSize, count, relativeTime } from "../terminal/format.ts";
import { bold, cyan, dim, green, lines, red, type Text, yellow } from "../terminal/text.ts";

const rules: ReadonlyArray<readonly [Finding["invariant"], string]> = [
  ["reachable", "every referenced event is reachable"],
  ["markers", "merge markers pair up"],
  ["append-only", "the log is still append-only"],
  ["directory", "every session is found by its name"],
  ["forgotten", "forgotten sessions are erased"],
  ["git", "git matches the log"],
  ["main", "main holds only shared files"],
  ["permissions", "only you can read the log"],
];

const mostListed = 10;

const findingText = ({ where, entry, problem, mend }: Finding): Text => [
  ["       ", cyan(where), entry ? dim(` (${entry.slice(0, 12)})`) : "", ": ", problem],
  ["\n         ", bold("fix: "), mend],
];

export const reportText = (
  agent: string,
  { sessions, entries, bytes, findings, compared }: Report,
  verbose: boolean,
): Text =>
  lines([
    [
      cyan(agent),
      `: ${count(sessions, findings.some(({ loss }) => loss) ? "intact session" : "session")}, ${count(entries, "entry", "entries")}, ${byteSize(bytes)}`,
    ],
    ...rules.flatMap(([invariant, rule]): Array<Text> => {
      const own = findings.filter((finding) => finding.invariant === invariant);
      const skipped = !compared && (invariant === "git" || invariant === "main");
      if (own.length === 0)
        return [
          skipped ? dim(`  -    ${rule}: not checked until the faults are mended`) : ["  ", green("ok"), "   ", rule],
        ];
      const shown = verbose ? own : own.slice(0, mostListed);
      const more =
        shown.length < own.length ? [dim(`       … and ${own.length - shown.length} more; -v lists them`)] : [];
      return [["  ", red("FAIL"), " ", rule], ...shown.map(findingText), ...more];
    }),
  ]);

export const uncheckedText = (agent: string, finding: Finding): Text =>
  lines([[cyan(agent), ": ", red("could not be checked")], findingText(finding)]);

const lossOf = (stream: string): string => {
  if (stream.startsWith("session/")) return "`agit import` records them again, if the client still has its transcript.";
  if (stream.startsWith("about/")) return "It may have lost its latest client's session, or its mark as private.";
  if (stream === "masks") return "The scanner has found its secrets again; give `agit redact` your own again.";
  if (stream === "main") return "They are read back from git.";
  return stream === "forgotten" ? "A session that was forgotten may come back." : "";
};

const salvagedText = ({ stream, session, kept, restored, lost }: Salvaged): Text => [
  cyan(session === undefined ? `stream ${stream}` : session),
  stream.startsWith("about/") ? ": rebuilt its name and place." : `: kept ${count(kept, "sound record")}.`,
  restored > 0
    ? ` Restored ${count(restored, "entry", "entries")} from git, where masked values come back masked.`
    : "",
  lost > 0 ? [" ", yellow(`${count(lost, "record")} could not be saved.`), " ", lossOf(stream)] : "",
];

export const mendedText = (mended: Mended): Text => {
  switch (mended.kind) {
    case "salvaged":
      return salvagedText(mended);
    case "log-set-aside":
      return `The damaged log is kept in ${mended.path}.`;
    case "git-set-aside":
      return `Rebuilt git from the log. The damaged objects and refs are kept in ${mended.path}.`;
    case "commits-set-aside":
      return [cyan(mended.branch), `: what the branch held is kept under ${mended.ref}.`];
    case "reprojected":
      return [cyan(mended.session), ": wrote its branch again from the log."];
    case "read-back":
      return [
        cyan(mended.session),
        `: read ${count(mended.entries, "entry", "entries")} back from git, where masked values come back masked.`,
      ];
  }
};

const hookText = ({ label, installed, problem, run, failure, fork }: HookState): Text => {
  const failedLast = failure && failure.time >= (run?.time ?? 0) ? failure : undefined;
  const state = problem ?? (installed ? "hooks installed" : "hooks not installed; `agit setup` adds them");
  const last = run ? `, last ran well ${relativeTime(run.time)}` : installed && !failedLast ? ", not run yet" : "";
  return lines([
    ["  ", dim("info"), " ", label, ": ", state, last],
    ...(failedLast
      ? [
          [
            "       ",
            yellow(`failed ${relativeTime(failedLast.time)}: `),
            failedLast.message,
            failedLast.fix ? ["\n         ", bold("fix: "), failedLast.fix] : "",
          ],
        ]
      : []),
    ...(fork ? [`       ${relativeTime(fork.time)}: ${fork.message}`] : []),
  ]);
};

export const hooksText = (states: ReadonlyArray<HookState>): Text => {
  const shown = states.filter(({ present, installed, run, failure }) => present || installed || run || failure);
  return shown.length > 0 ? lines(shown.map(hookText)) : ["  ", dim("info"), " no client was found on this machine"];
};
