// The stored text of one cell, and every version that Reset, Undo or an opened file has replaced.

import { read, write } from "./storage";

export class SavedText {
  /** Release 0.1.0 kept a single replaced version, under `oldUndoKey`. */
  constructor(
    private readonly key: string,
    private readonly oldUndoKey: string,
  ) {}

  /** Null while the cell is as it was given. */
  get text(): string | null {
    return read(this.key);
  }

  /** Oldest first. */
  get earlier(): string[] {
    const stored = read(`earlier/${this.key}`);
    return stored ? JSON.parse(stored) : [read(this.oldUndoKey)].filter((text) => text !== null);
  }

  save(text: string | null): void {
    write(this.key, text);
  }

  replace(text: string | null): void {
    if (text !== this.text) this.store(text, [...this.earlier, this.text]);
  }

  /** The present text goes to the back of the line, so repeating this visits every version. */
  undo(): void {
    const { earlier } = this;
    this.store(earlier.at(-1) ?? this.text, [this.text, ...earlier]);
  }

  private store(text: string | null, versions: (string | null)[]): void {
    const kept = versions.filter(
      (each, index) => each && each !== text && versions.lastIndexOf(each) === index,
    );
    write(`earlier/${this.key}`, JSON.stringify(kept));
    this.save(text);
  }
}
