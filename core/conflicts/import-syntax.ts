// Imports that stand on one line, in the languages where they can be told from other code.

export interface Import {
  /** What formatters sort it by. */
  readonly source: string;
  /** Where its names come from. */
  readonly module: string;
  /** The names that it brings into the file. */
  readonly names: ReadonlyArray<string>;
  /** Whether other files may rely on it, so that this one cannot show it to be unused. */
  readonly isExport: boolean;
}

interface Dialect {
  readonly files: RegExp;
  /** Without `names`, the last word of `source` is the name. */
  readonly pattern: RegExp;
  /** The nearest line above that is not indented, for an import that needs one. */
  readonly below?: string;
}

const script = /\.([cm]?[jt]sx?|vue|svelte)$/;

const dialects: ReadonlyArray<Dialect> = [
  { files: script, pattern: /^\s*import (?<names>[^"'()]*)["'](?<source>[^"']+)["'];?$/ },
  { files: script, pattern: /^(?:const|let|var) (?<names>[^=]+) = require\(["'](?<source>[^"']+)["']\);?$/ },
  { files: /\.pyi?$/, pattern: /^\s*import (?<source>[\w., ]+)$/ },
  // `__future__` is a directive, which must come first.
  { files: /\.pyi?$/, pattern: /^\s*from (?!__future__)(?<source>[\w.]+ import (?<names>[\w, ]+))$/ },
  { files: /\.go$/, pattern: /^import (?:(?<names>\w+) )?"(?<source>[^"]+)"$/ },
  { files: /\.go$/, pattern: /^\s+(?:(?<names>\w+) )?"(?<source>[^"]+)"$/, below: "import (" },
  {
    files: /\.rs$/,
    pattern: /^\s*(?:pub(?:\(\w+\))? )?(?:use|mod) (?<source>[\w:]+?(?:::\{(?<names>[^;]*)\}|::\*| as \w+)?);$/,
  },
  { files: /\.(java|kts?|scala|swift|cs|php)$/, pattern: /^(?:import|using|use) (?<source>[\w.\\* ]+);?$/ },
  { files: /\.(c|h|cc|cpp|cxx|hh|hpp|m|mm)$/, pattern: /^#include (?<names>)[<"](?<source>[^>"]+)[>"]$/ },
];

const lastWord = (text: string): ReadonlyArray<string> => /([\w$]+)[\s{}]*$/.exec(text)?.slice(1) ?? [];

export const readImport = (path: string, line: string, above: string | undefined): Import | undefined => {
  for (const { files, pattern, below = above } of dialects) {
    const { source, names = source } = (files.test(path) && below === above && pattern.exec(line)?.groups) || {};
    if (source === undefined || names === undefined) continue;
    const bound = names
      .replace(/ from $/, "")
      .split(",")
      .flatMap(lastWord);
    const isExport = /^\s*(pub|mod)\b/.test(line) || path.endsWith("__init__.py");
    const [module = source] = source.split(/ import |::(?:\{|[^:]*$)/);
    return { source, module, names: bound.filter((name) => name !== "_" && name !== "self"), isExport };
  }
  return undefined;
};
