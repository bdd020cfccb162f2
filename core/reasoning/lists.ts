/** A list for each key. */
export class Lists<A> extends Map<string, Array<A>> {
  add(key: string, item: A): void {
    const list = this.get(key);
    if (list) list.push(item);
    else this.set(key, [item]);
  }

  at(key: string): ReadonlyArray<A> {
    return this.get(key) ?? [];
  }
}
