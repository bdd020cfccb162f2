import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Agent } from "../../core/agents/home.ts";
import { type OpenTextIndex, TextIndex } from "../../core/search/text-index.ts";
import { placesOf } from "../agents/manifest.ts";
import { type Database, withDatabase } from "../database/database.ts";
import { followerIn } from "../database/follower.ts";
import { find, streamsWith } from "./find.ts";
import { shape, tables } from "./tables.ts";

const opened = ({ read, write }: Database): OpenTextIndex => ({
  find: (query, limit) => read((sql) => find(sql, query, limit)),
  streamsWith: (terms) => read((sql) => streamsWith(sql, terms)),
  masks: read((sql) => sql.json<number | null>("select version from masks") ?? undefined),
  setMasks: (version) => Effect.asVoid(write((sql) => sql.run("insert or replace into masks values (1, ?)", version))),
});

/**
 * Keeps the index in each agent's cache. The file is opened for each search, so a server never goes on with one that
 * `redact` or `forget` has deleted.
 */
export const layerSearch = (home: string): Layer.Layer<TextIndex> =>
  Layer.succeed(TextIndex, {
    with: (work) =>
      Agent.use(({ name }) =>
        withDatabase(join(placesOf(home, name).cache, "search.db"), shape, (database) =>
          work(opened(database), followerIn(database, tables)),
        ),
      ),
  });
