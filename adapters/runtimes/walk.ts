import { readdirSync, realpathSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import type { NativeFile } from "../../core/runtime/runtime.ts";
import { ifReadable, nativeFile } from "./native-file.ts";

/** The names in a folder, sorted; none if it is not there. */
export const namesIn = (folder: string): Array<string> => (ifReadable(() => readdirSync(folder)) ?? []).toSorted();

export const isFolder = (path: string): boolean =>
  ifReadable(() => statSync(path, { throwIfNoEntry: false }))?.isDirectory() === true;

interface Walk {
  /** The real paths met so far, so that a link leads nowhere twice. */
  readonly seen?: Set<string>;
  readonly onError?: (folder: string, cause: unknown) => void;
  /** Links are left out unless they are followed. */
  readonly followLinks?: boolean;
}

/** Every file under a folder, in order of name. */
export const filesUnder = (root: string, { seen = new Set(), onError, followLinks }: Walk = {}): Array<string> => {
  const files: Array<string> = [];
  const isNew = (real: string): boolean => !seen.has(real) && Boolean(seen.add(real));
  const visit = (folder: string): void => {
    try {
      const real = realpathSync.native(folder);
      if (!isNew(real)) return;
      const entries = readdirSync(folder, { withFileTypes: true }).toSorted((a, b) => (a.name < b.name ? -1 : 1));
      for (const entry of entries) {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) visit(path);
        else if (entry.isFile() && isNew(join(real, entry.name))) files.push(path);
        else if (entry.isSymbolicLink() && followLinks) {
          if (isFolder(path)) visit(path);
          else if (isNew(ifReadable(() => realpathSync.native(path)) ?? path)) files.push(path);
        }
      }
    } catch (cause) {
      onError?.(folder, cause);
    }
  };
  if (isFolder(root)) visit(root);
  return files;
};

/** The files under a folder inside `root`, each named by its path from there. */
export const sideFilesUnder = (root: string, ...folder: ReadonlyArray<string>): Array<NativeFile> =>
  filesUnder(join(root, ...folder)).map((path) => nativeFile(relative(root, path).replaceAll(sep, "/"), path));
