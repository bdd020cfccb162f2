export const addTo = <Key, A>(groups: Map<Key, Array<A>>, key: Key, value: A): void => {
  if (!groups.get(key)?.push(value)) groups.set(key, [value]);
};

/** `Map.groupBy`, which Node 20 lacks. */
export const groupBy = <Key, A>(values: Iterable<A>, keyOf: (value: A) => Key): Map<Key, Array<A>> => {
  const groups = new Map<Key, Array<A>>();
  for (const value of values) addTo(groups, keyOf(value), value);
  return groups;
};

/** The sub-agents of a session, theirs, and so on down. */
export const descendantsOf = <A>(
  id: string,
  childrenOf: (id: string) => ReadonlyArray<A> | undefined,
  idOf: (child: A) => string,
): Array<A> => {
  const ids = new Set([id]);
  const found: Array<A> = [];
  for (const parent of ids) {
    for (const child of childrenOf(parent) ?? []) {
      if (idOf(child) === id) continue;
      ids.add(idOf(child));
      found.push(child);
    }
  }
  return found;
};
