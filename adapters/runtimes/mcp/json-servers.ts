import { getNodeValue } from "jsonc-parser";
import { append, detach, member, nodeAt, replaceValue } from "../settings/json-edit.ts";
import { jsonFault, type JsonShape } from "../settings/json-fault.ts";
import { type ServerList, serverName } from "./registration.ts";

export const jsonServers = ({ table, trailingCommas = false }: JsonShape): ServerList => ({
  faultIn: (text) => jsonFault(text, { table, trailingCommas }),
  read: (text) => {
    const servers = nodeAt(text, [table]);
    return servers && getNodeValue(servers);
  },
  add: (text = "", entry) => {
    const root = nodeAt(text, []);
    const servers = member(root, table);
    if (servers) return append(text, servers, entry, serverName);
    if (root) return append(text, root, { [serverName]: entry }, table);
    return `${text}${JSON.stringify({ [table]: { [serverName]: entry } }, undefined, 2)}\n`;
  },
  set: (text, key, value) => {
    const entry = nodeAt(text, [table, serverName]);
    const old = member(entry, key);
    return old ? replaceValue(text, old, value) : entry ? append(text, entry, value, key) : text;
  },
  remove: (text, withEmptyTable) => {
    const servers = nodeAt(text, [table]);
    const property = (withEmptyTable && servers?.children?.length === 1 ? servers : member(servers, serverName))
      ?.parent;
    return property ? detach(text, property) : text;
  },
});
