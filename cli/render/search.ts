import { type Hit, localRef, snippetText } from "../../core/search/hits.ts";
import { isoTime, relativeTime } from "../terminal/format.ts";
import { truncate } from "../terminal/table.ts";
import { bold, cyan, dim, type Text, yellow } from "../terminal/text.ts";

export const hitJson = (hit: Hit): Record<string, unknown> => {
  const { ref, agent, kind, runtime = null, subAgent, subject, time } = hit;
  let end = 0;
  const highlights = hit.snippet.flatMap(({ text, matched }) => {
    end += text.length;
    return matched ? [[end - text.length, end]] : [];
  });
  return { ref, snippet: snippetText(hit), highlights, kind, agent, runtime, subAgent, subject, time: isoTime(time) };
};

/** Where a hit is from, in one line. */
export const hitHeading = (hit: Hit, withAgent: boolean, when: string): Text => {
  const namesAgent = localRef(hit) !== hit.ref;
  const about = [
    hit.subAgent ? `sub-agent's ${hit.kind}` : hit.kind,
    withAgent && !namesAgent && hit.agent,
    hit.runtime,
    when,
    hit.kind !== "prompt" && hit.subject,
  ];
  return [cyan(withAgent ? hit.ref : localRef(hit)), dim(`  ${about.filter(Boolean).join(" · ")}`)];
};

export const hitText = (hit: Hit, withAgent: boolean, columns: number): Text => [
  truncate(hitHeading(hit, withAgent, relativeTime(hit.time)), Math.max(columns, hit.ref.length + 2)),
  "\n  ",
  hit.snippet.map(({ text, matched }) => (matched ? bold(yellow(text)) : text)),
];
