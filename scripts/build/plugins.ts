import type { Plugin } from "esbuild";

const slowBuiltIns =
  /^(node:)?(child_process|crypto|dns|fs\/promises|http|http2|https|net|os|readline(\/promises)?|stream\/(promises|consumers)|tls|tty|worker_threads|zlib)$/;

/**
 * Loads a slow built-in module when one of its exports is first used, rather than when it is imported. The proxy is
 * the prototype because esbuild's interop copies own properties and keeps the prototype.
 */
export const lazyBuiltIns: Plugin = {
  name: "lazy-built-ins",
  setup(build): void {
    build.onResolve({ filter: slowBuiltIns }, ({ path, namespace }) =>
      namespace === "lazy" ? { path, external: true } : { path: path.replace(/^node:/, ""), namespace: "lazy" },
    );
    build.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      contents: `let loaded;
        module.exports = Object.create(new Proxy({}, {
          get: (_, key) => key === "__esModule" ? undefined : (loaded ??= require("node:${path}"))[key],
        }));`,
    }));
  },
};

export const vendorFile = (name: string): string => `vendor/${name.replace("@", "").replace("/", "-")}`;

/**
 * Leaves these packages to files of their own, so that a command that does not use them does not even read them. Those
 * in `defaults` are used by their default export, which a direct import of such a file would take to be all of it.
 */
export const separateFiles = (packages: ReadonlyArray<string>, defaults: ReadonlyArray<string>): Plugin => ({
  name: "separate-files",
  setup(build): void {
    build.onResolve({ filter: /^\.\/vendor\//, namespace: "default" }, ({ path }) => ({ path, external: true }));
    build.onResolve({ filter: new RegExp(`^(${packages.join("|")})$`) }, ({ path, kind }) => {
      const file = `./${vendorFile(path)}.js`;
      if (kind === "entry-point") return undefined;
      return defaults.includes(path) ? { path: file, namespace: "default" } : { path: file, external: true };
    });
    build.onLoad({ filter: /./, namespace: "default" }, ({ path }) => ({
      contents: `export { default } from "${path}";`,
    }));
  },
});

/** LevelDB's JavaScript is bundled, for the code cache. Its native part is installed, and pinned to the same version. */
export const installedLevelBinding: Plugin = {
  name: "installed-level-binding",
  setup(build): void {
    build.onResolve({ filter: /^\.\/binding$/ }, ({ importer }) =>
      importer.includes("classic-level") ? { path: "classic-level/binding.js", external: true } : undefined,
    );
  },
};
