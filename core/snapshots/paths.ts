import { isGitFolder } from "../files/paths.ts";

/** The folders that a path lies in, outermost first, without their last slash. */
export const foldersOf = (path: string): Array<string> =>
  Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));

/** Whether a path stays inside a work tree, and out of git's own folder under any of its spellings. */
export const isTreePath = (path: string): boolean =>
  !path.includes("\0") &&
  !path.startsWith("/") &&
  path.split(/[/\\]/).every((name) => !/^\.\.?$/.test(name.replaceAll(/\p{Cf}/gu, "")) && !isGitFolder(name));

/**
 * Given paths with their inodes, those that are one file under two spellings. Where case does not count, a file that
 * was renamed to another case is found under both names, and deleting either would delete it.
 */
export const twinsAmong = (inodes: ReadonlyMap<string, number>): Set<string> => {
  const twins = new Set<string>();
  if (new Set(inodes.values()).size === inodes.size) return twins;
  const firstBySpelling = new Map<string, string>();
  for (const [path, inode] of inodes) {
    const spelling = `${inode} ${path.normalize().toLowerCase()}`;
    const first = firstBySpelling.get(spelling);
    if (first === undefined) firstBySpelling.set(spelling, path);
    else twins.add(first).add(path);
  }
  return twins;
};
