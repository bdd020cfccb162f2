import { mebibyte, toText } from "../log/bytes.ts";

export const mostFiles = 10_000;
/** Below the size at which a part is split, so a shared file is always one blob. */
const largestFile = 20 * mebibyte;
/** They are held in memory together. */
const mostBytes = 100 * mebibyte;

/** The folders in which a session's commits keep its entries. All else in a tree is a shared file. */
export const entryFolders: ReadonlyArray<string> = ["turns", "merges"];

/** `.git` as any file system may read it: in any case, with ignorable characters, or by its short name. */
export const isGitFolder = (name: string): boolean =>
  /^(?:\.git|git~\d)[. ]*(?::|$)/i.test(name.replaceAll(/\p{Cf}/gu, ""));

/** Why a path cannot be a shared file's, if it cannot. One that passes stays inside the folder it is written to. */
export const pathProblem = (path: string): string | undefined => {
  const names = path.split("/");
  if (/[\p{Cc}\p{Cs}\\\uFFFD]/u.test(path)) return "has a backslash or an unreadable character in its name";
  if (names.some((name) => /^[. ]*$/.test(name))) return "leads out of its folder";
  if (names.some(isGitFolder)) return "lies in a .git folder";
  return entryFolders.includes(names[0]?.toLowerCase() ?? "") ? "lies where sessions keep their turns" : undefined;
};

export interface FileFacts {
  readonly path: string;
  readonly kind: "file" | "executable" | "symbolic link" | "submodule" | "special file";
  readonly size: number;
}

/** Why these cannot be shared files, if they cannot. */
export const filesProblem = (files: ReadonlyArray<FileFacts>): string | undefined => {
  if (files.length > mostFiles) return `there are more than ${mostFiles} files`;
  for (const { path, kind, size } of files) {
    const problem =
      pathProblem(path) ??
      (kind !== "file" && kind !== "executable" ? `is a ${kind}` : undefined) ??
      (size > largestFile ? `is larger than ${largestFile / mebibyte} MiB` : undefined);
    if (problem) return `${JSON.stringify(path)} ${problem}`;
  }
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  return bytes > mostBytes ? `the files come to more than ${mostBytes / mebibyte} MiB` : undefined;
};

export const holdsConflictMarkers = (bytes: Uint8Array): boolean => {
  const text = toText(bytes);
  return /^<{7} /m.test(text) && /^>{7} /m.test(text);
};
