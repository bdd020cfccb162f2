/** A turn, or a summary or marker. Every text is unique, so texts serve as ids. */
export interface Piece {
  readonly id: string;
  readonly texts: ReadonlyArray<string>;
  /** For a turn: its ref on the session that recorded it. */
  readonly ref?: string;
}

export const markers = { start: "Merged from another session:", end: "End of the merged turns." } as const;

const plain = (text: string): Piece => ({ id: text, texts: [text] });

/** What one session should be, as lists and sets of texts. */
export class ModelSession {
  /** The numbered turns, each with the session as it was at that turn's end. */
  turns: Array<{ readonly turn: Piece; readonly after: ModelSession }> = [];
  /** The context, reverted pieces included. */
  private pieces: Array<Piece> = [];
  /** Each turn that it has recorded or picked, as it last had it. */
  known = new Map<string, Piece>();
  /** Texts of reverted events, and `turn <id>` for reverted turns. */
  private reverted = new Set<string>();

  get view(): Array<string> {
    const standing = this.pieces.filter(({ id }) => !this.reverted.has(`turn ${id}`));
    return standing.flatMap(({ texts }) => texts).filter((text) => !this.reverted.has(text));
  }

  get prompts(): Array<string> {
    return this.view.filter((text) => this.known.has(text));
  }

  copy(): ModelSession {
    return Object.assign(new ModelSession(), {
      turns: [...this.turns],
      pieces: [...this.pieces],
      known: new Map(this.known),
      reverted: new Set(this.reverted),
    });
  }

  /** A turn's id is its prompt. */
  settle(turn: Piece): void {
    this.known.set(turn.id, turn);
    this.pieces.push(turn);
    this.endTurn(turn);
  }

  /** A compaction is a tail of the latest turn. */
  compact(summary: string): void {
    this.pieces = [plain(summary)];
    const last = this.turns.pop();
    if (last) this.endTurn(last.turn);
  }

  rewindBefore(prompt: string): void {
    // Before its very first record a client has nothing, so the places of reverted turns go too.
    this.pieces.length = this.view[0] === prompt ? 0 : this.pieces.findIndex(({ id }) => id === prompt);
    const last = this.pieces.findLast(({ id }) => id === markers.start || id === markers.end);
    if (last?.id === markers.start) this.pieces.push(plain(markers.end));
  }

  revert(turn: string, texts?: ReadonlyArray<string>): void {
    for (const each of texts ?? [`turn ${turn}`]) this.reverted.add(each);
  }

  /** `whole` is the turn as it was recorded. */
  pick(whole: Piece, from: ModelSession): void {
    const inPlace = this.pieces.some(({ id }) => id === whole.id);
    const reverted = this.revertsOf(whole).some((each) => this.reverted.has(each));
    if (!inPlace && !(reverted && from === this)) this.take(whole, from);
    for (const each of this.revertsOf(whole)) this.reverted.delete(each);
  }

  merge(turns: ReadonlyArray<Piece>, from: ModelSession, summary: string): void {
    this.pieces.push(plain(markers.start));
    for (const whole of turns) {
      this.take(whole, from);
      for (const each of this.revertsOf(whole)) this.reverted.delete(each);
    }
    this.pieces.push(plain(summary), plain(markers.end));
  }

  private take(whole: Piece, from: ModelSession): void {
    const texts = (from.known.get(whole.id)?.texts ?? []).filter((text) => !from.reverted.has(text));
    this.known.set(whole.id, { ...whole, texts });
    this.pieces = [...this.pieces.filter(({ id }) => id !== whole.id), { ...whole, texts }];
  }

  private revertsOf({ id, texts }: Piece): Array<string> {
    return [`turn ${id}`, ...texts];
  }

  private endTurn(turn: Piece): void {
    const after = this.copy();
    this.turns.push({ turn, after });
    after.turns = [...this.turns];
  }
}
