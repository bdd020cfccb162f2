import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build, type BuildOptions, type Metafile, type OutputFile } from "esbuild";
import manifest from "../../package.json" with { type: "json" };
import { writeNotices } from "./notices.ts";
import { dist, root } from "./places.ts";
import { installedLevelBinding, lazyBuiltIns, separateFiles, vendorFile } from "./plugins.ts";

const grammars = Object.keys(manifest.devDependencies).filter((name) => name.startsWith("@lezer/"));
/** Their default export is the whole module only in their CommonJS build, as a program that loads them expects. */
const commonJsPackages = ["level", "markdown-it", "ws"];
const heavyPackages = [...commonJsPackages, "diff", "node-fetch", "@anthropic-ai/sdk", "openai", ...grammars];

const common = {
  absWorkingDir: root,
  outdir: dist,
  outExtension: { ".js": ".cjs" },
  bundle: true,
  minify: true,
  format: "cjs",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: ["libsql"],
  // A script that comes from a code cache has no `import()`; this turns each into a `require`.
  // Templates become strings, so that escaping the bundle to ASCII cannot change a raw one.
  supported: { "dynamic-import": false, "template-literal": false },
  metafile: true,
  logLevel: "warning",
} satisfies BuildOptions;

const buildLoader = (buildId: string): Promise<unknown> =>
  build({
    ...common,
    entryPoints: { agit: "cli/loader.ts" },
    minify: false,
    plugins: [lazyBuiltIns],
    define: { BUILD_ID: JSON.stringify(buildId) },
    banner: { js: "#!/usr/bin/env node" },
  });

const bundle = (
  entryPoints: Record<string, string>,
  leftOut: ReadonlyArray<string> = [],
): Promise<{ outputFiles: Array<OutputFile>; metafile: Metafile }> =>
  build({
    ...common,
    entryPoints,
    external: [...common.external, ...leftOut],
    plugins: [lazyBuiltIns, installedLevelBinding, separateFiles(heavyPackages, ["node-fetch"])],
    define: { "import.meta.dirname": "__dirname", "import.meta.filename": "__filename" },
    // Wrapped here, since joining strings this long at each start would copy them.
    banner: { js: "(function(exports,module,require,__filename,__dirname){" },
    footer: { js: "})" },
    outExtension: { ".js": ".js" },
    write: false,
  });

const entryOf = (name: string): string =>
  commonJsPackages.includes(name) ? createRequire(import.meta.url).resolve(name) : name;

/** Writes the programs, and then the loader, which keys its caches by their digest. */
const buildPrograms = async (): Promise<Metafile["inputs"]> => {
  // Every start reads its whole program, so the servers are only in a copy that the loader picks for `mcp` and `ui`.
  const bundles = await Promise.all([
    bundle({ main: "cli/main.ts", hook: "cli/hook/main.ts" }, ["*/mcp/server.ts", "*/web/server.ts"]),
    bundle({ servers: "cli/main.ts" }),
    bundle(Object.fromEntries(heavyPackages.map((name) => [vendorFile(name), entryOf(name)]))),
  ]);
  const digest = createHash("sha256");
  mkdirSync(join(dist, "vendor"), { recursive: true });
  for (const file of bundles.flatMap(({ outputFiles }) => outputFiles)) {
    // esbuild escapes all but the characters in regular expressions, where an escape means the same.
    const ascii = file.text.replaceAll(
      /[\u0080-\uffff]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    writeFileSync(file.path, ascii);
    digest.update(file.contents);
  }
  await buildLoader(digest.digest("hex").slice(0, 16));
  return Object.assign({}, ...bundles.map(({ metafile }) => metafile.inputs));
};

export const buildBinary = async (): Promise<void> => {
  writeNotices(Object.keys(await buildPrograms()));
  chmodSync(join(dist, "agit.cjs"), 0o755);
};
