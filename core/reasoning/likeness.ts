// Which commits look like rewrites of which, from content and metadata alone. History has the last word: see rewrites.ts.
import type { ChangedCommit, CodeCommit } from "../links/code-history.ts";
import { day } from "../links/credit.ts";
import type { RewriteEvidence } from "../sessions/entry.ts";
import { amendWindow, type Anchor, type Anchors } from "./anchors.ts";
import { Lists } from "./lists.ts";
import type { Making, Reflog } from "./reflog.ts";
import { type Agreement, type Keyed, keyChanges, type Overlap, overlapOf, textKey, unpackSketch } from "./sketch.ts";

export interface Claim {
  readonly old: Anchor;
  readonly commit: ChangedCommit;
  readonly evidence: RewriteEvidence;
  /** `gone`: the old commit is on no branch. `sole`: besides, no other commit there has as good a claim. */
  readonly provided?: "gone" | "sole" | undefined;
}

const sides = ["added", "removed"] as const;

/** Same author and subject, within a minute. */
export const isNamesake = (old: Anchor, commit: CodeCommit): boolean =>
  old.email === commit.email &&
  Math.abs(old.authoredAt - commit.authoredAt) <= amendWindow &&
  old.subjectKey === textKey(commit.subject);

const isWhole = ({ old, fresh, shared }: Agreement): boolean => shared === old && shared === fresh;

type Verdict = Pick<Claim, "evidence" | "provided">;

/** A second attempt at the same thing shares many lines with the first, so a part counts only in these shapes. */
const holds = ({ old, fresh, shared, distinctive, inWholeFiles }: Agreement, making: Making | undefined): boolean => {
  const someFilesWhole = distinctive >= 3 && inWholeFiles * 2 >= old;
  const touchedUpAndSquashed = distinctive >= 2 && shared * 3 >= old * 2 && fresh > old && making !== "fresh";
  return shared > 0 && (shared >= 0.8 * old || someFilesWhole || touchedUpAndSquashed);
};

/** Added lines tell most. Removed ones count only for a commit that adds none. */
function* byContent(
  old: Anchor,
  commit: CodeCommit,
  overlap: Overlap,
  isLater: boolean,
  making: Making | undefined,
): Generator<Verdict> {
  const { added, removed, sameFiles } = overlap;
  const [kept, taken] = [added.old > 0 ? added : removed, added.fresh > 0 ? added : removed];
  // A few commonplace lines turn up again by chance, given time.
  const isSoon = Math.abs(commit.committedAt - old.committedAt) < day || commit.authoredAt === old.authoredAt;
  if (kept.shared > 0 && sameFiles && isWhole(added) && isWhole(removed)) yield { evidence: "patch-id" };
  if (holds(kept, making) && (kept.distinctive > 0 || isSoon) && (isLater || kept.shared === kept.old)) {
    yield { evidence: "lines" };
  }
  if (!isLater || taken.shared === 0 || taken.shared < 0.8 * taken.fresh) return;
  if (taken.distinctive >= 3) yield { evidence: "split" };
  else if (isSoon && old.email === commit.email && removed.shared === removed.fresh)
    yield { evidence: "split", provided: "gone" };
}

function* byIdentity(old: Anchor, commit: ChangedCommit, overlap: Overlap, reflog: Reflog): Generator<Verdict> {
  const { added, removed, sharesFile, sameFiles } = overlap;
  const making = reflog.making(commit.id);
  const [shared, lines] = added.old > 0 ? [added.shared, added.old] : [removed.shared, removed.old];
  const inPlace = old.parent === (commit.parents[0] ?? "");
  // An amend, a rebase and a cherry-pick all keep the author's date.
  const sameDate = old.email === commit.email && old.authoredAt === commit.authoredAt;
  const isAlike = added.shared * 2 > added.old || (lines === 0 && sameFiles && making !== "fresh");
  if (isNamesake(old, commit)) {
    if (sameDate && making === "resolved" && sharesFile) yield { evidence: "reflog" };
    // Where git saw the commit being made, and not from the old one, the name alone proves nothing.
    const unexplained = making === undefined || making === "resolved";
    if (isAlike || (unexplained && (sharesFile || old.sketch === ""))) {
      if (inPlace) yield { evidence: "heuristic", provided: "gone" };
      else if (sameDate) yield { evidence: "heuristic", provided: "sole" };
    }
  } else if (sameDate && inPlace && making === undefined && sharesFile && shared * 3 >= lines) {
    if (shared > 0 || sameFiles) yield { evidence: "heuristic", provided: "gone" };
  }
}

interface Candidate {
  readonly commit: ChangedCommit;
  readonly changes: Keyed;
  /** How many lines it adds or, failing that, removes. */
  readonly size: number;
}

const candidateOf = (commit: ChangedCommit): Candidate => {
  const changes = keyChanges(commit);
  const files = [...new Set(changes.values())];
  const total = (side: "added" | "removed"): number => files.reduce((sum, file) => sum + file[side].size, 0);
  return { commit, changes, size: total("added") || total("removed") };
};

/** Finds the few pairs that are worth comparing. */
function* pairs(anchors: Anchors, candidates: ReadonlyArray<Candidate>): Generator<readonly [Anchor, Candidate]> {
  const [paths, lines] = [new Set<string>(), new Set<string>()];
  const [byLine, bySubject, byParent] = [new Lists<Candidate>(), new Lists<Candidate>(), new Lists<Candidate>()];
  for (const candidate of candidates) {
    bySubject.add(textKey(candidate.commit.subject), candidate);
    byParent.add(candidate.commit.parents[0] ?? "", candidate);
    for (const [path, file] of candidate.changes) {
      paths.add(path);
      for (const side of sides) {
        for (const key of file[side].keys()) {
          lines.add(key);
          byLine.add(path + side + key, candidate);
        }
      }
    }
  }
  const commits = candidates.map(({ commit }) => commit);
  for (const old of anchors.near(commits, paths, lines)) {
    const hits = new Map<Candidate, number>();
    let size = 0;
    for (const file of unpackSketch(old.sketch, paths)) {
      const linesPerKey = 2 ** file.thinning;
      size += file.added.size * linesPerKey;
      const holders = sides.flatMap((side) => [...file[side]].flatMap((key) => byLine.at(file.path + side + key)));
      for (const each of holders) hits.set(each, (hits.get(each) ?? 0) + linesPerKey);
    }
    const found = new Set([
      ...[...hits].filter(([each, count]) => count * 3 >= Math.min(size, each.size)).map(([each]) => each),
      ...bySubject.at(old.subjectKey).filter(({ commit }) => isNamesake(old, commit)),
      ...byParent.at(old.parent),
    ]);
    for (const candidate of found) if (candidate.commit.id !== old.commit) yield [old, candidate];
  }
}

/** A squash holds an earlier commit too when the lines of it that are missing were taken out by the later ones. */
const overwritten = (anchors: Anchors, { commit, changes }: Candidate, held: ReadonlyArray<Anchor>): Array<Claim> => {
  const folded = new Set(held);
  const erased = new Set<string>();
  const erase = ({ sketch }: Anchor): void => {
    for (const { path, removed } of unpackSketch(sketch)) {
      for (const key of removed) if (!changes.get(path)?.removed.has(key)) erased.add(path + key);
    }
  };
  held.forEach(erase);
  for (const { parent } of folded) {
    const old = anchors.get(parent);
    if (!old || folded.has(old)) continue;
    const lines = unpackSketch(old.sketch).flatMap(({ path, added }) => Array.from(added, (key) => ({ path, key })));
    const explained = lines.filter(({ path, key }) => erased.has(path + key) || changes.get(path)?.added.has(key));
    if (!explained.some(({ path, key }) => erased.has(path + key)) || explained.length < 0.8 * lines.length) continue;
    folded.add(old);
    erase(old);
  }
  return [...folded].slice(held.length).map((old) => ({ old, commit, evidence: "lines" }));
};

/** Every way in which one of these commits may be a rewrite of an anchor. */
export const claimsOn = (anchors: Anchors, commits: ReadonlyArray<ChangedCommit>, reflog: Reflog): Array<Claim> => {
  const claims: Array<Claim> = [];
  const held = new Lists<Anchor>();
  const candidates = commits.map(candidateOf);
  for (const [old, { commit, changes }] of pairs(anchors, candidates)) {
    const overlap = overlapOf(unpackSketch(old.sketch), changes);
    const isLater = reflog.mayFollow(commit, old) && (anchors.get(commit.id)?.time ?? Infinity) >= old.time;
    const verdicts = [...byContent(old, commit, overlap, isLater, reflog.making(commit.id))];
    if (verdicts.some(({ evidence }) => evidence === "lines")) held.add(commit.id, old);
    if (isLater) verdicts.push(...byIdentity(old, commit, overlap, reflog));
    for (const verdict of verdicts) claims.push({ old, commit, ...verdict });
  }
  return claims.concat(candidates.flatMap((each) => overwritten(anchors, each, held.at(each.commit.id))));
};
