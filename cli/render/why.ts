import type { Answer } from "../../core/links/why.ts";
import { count, isoTime, relativeTime } from "../terminal/format.ts";
import { bold, cyan, dim, joinText, lines, mapStrings, type Text, yellow } from "../terminal/text.ts";
import { abridged } from "./conversation.ts";
import { checkpointLines, reasoningJson, short } from "./reasoning.ts";

type Turn = Answer["turns"][number];

export const whyJson = ({ commit, line, reasoning, turns }: Answer): Record<string, unknown> => ({
  commit: commit?.id ?? null,
  subject: commit?.subject,
  line: line && { path: line.path, number: line.number, text: line.text },
  ...reasoningJson(reasoning),
  turns: turns.map(({ ref, runtime, nativeId, time, prompt, answering, explanation, evidence, grounds }) => ({
    ref,
    runtime,
    nativeId,
    time: isoTime(time),
    prompt,
    answering,
    explanation,
    evidence,
    grounds,
  })),
});

const labelWidth = 12;
const turnsInFull = 3;

const field = (label: string, value: Text): Text => [
  dim(`  ${label}`.padEnd(labelWidth)),
  mapStrings(value, (part) => part.replaceAll(/\n(?!\n)/g, `\n${" ".repeat(labelWidth)}`)),
];

/** A reply puts its question or proposal last. */
const lastParagraph = (text: string): string =>
  text
    .trim()
    .split(/\n\s*\n/)
    .at(-1) ?? "";

const turnText = ({ ref, runtime, time, prompt, answering, explanation, evidence }: Turn, full: boolean): Text => {
  const cut = (text: string): Text => (full ? text.trim() : abridged(text.trim(), ref));
  return lines([
    [bold(cyan(ref)), dim(`  ${runtime} · ${relativeTime(time)}`)],
    ...(answering ? [field("Reply to", dim(cut(full ? answering : lastParagraph(answering))))] : []),
    field("Prompt", bold(cut(prompt))),
    ...(explanation ? [field("Agent", cut(explanation))] : []),
    field("Evidence", evidence),
    field("Resume", `agit resume ${ref}`),
  ]);
};

const heading = ({ commit, line }: Answer): Text =>
  lines([
    ...(line ? [[bold(`${line.path}:${line.number}`), "  ", line.text.trim().slice(0, 200)]] : []),
    commit
      ? [yellow(short(commit.id)), " ", commit.subject, dim(`  ${commit.author} · ${relativeTime(commit.authoredAt)}`)]
      : yellow("Not committed yet"),
  ]);

const gap = ({ commit, line, otherTurns }: Answer): Text => {
  if (!line && commit && commit.parents.length > 1) {
    return `This merge adds no lines that a recorded turn wrote. For the last commit that it merged: agit why ${short(commit.id)}^2`;
  }
  if (!line) return "No recorded turn is known to be behind this commit.";
  const rest =
    commit && otherTurns > 0 ? ` Its commit has ${count(otherTurns, "turn")}: agit why ${short(commit.id)}` : "";
  return `No recorded turn is known to have written this line.${rest}`;
};

export const whyText = (answer: Answer, full: boolean): Text => {
  const { reasoning, turns } = answer;
  const thoughts = reasoning.flatMap((each) => checkpointLines(each, answer.commit?.subject));
  const shown = full ? turns : turns.slice(0, turnsInFull);
  const rest = turns.slice(shown.length).map(({ ref, subject }): Text => ["  ", cyan(ref), "  ", subject]);
  const sections: Array<Text> = [
    heading(answer),
    ...(thoughts.length > 0 ? [lines([bold("Thoughts"), ...thoughts])] : []),
    ...shown.map((turn) => turnText(turn, full)),
    ...(rest.length > 0
      ? [lines([[bold(count(rest.length, "more turn")), dim("  (--full shows them)")], ...rest])]
      : []),
    ...(turns.length === 0 && (answer.line || thoughts.length === 0) ? [gap(answer)] : []),
  ];
  return joinText(sections, "\n\n");
};
