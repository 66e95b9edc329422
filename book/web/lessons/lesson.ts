// A lesson's code cells, and the reader's edits to them. docs/browser.md lists the keys.

import { SavedText } from "../saved-text";
import { keys, read } from "../storage";

/** As tools/site/lessons.py writes it. `number` counts the notebook's code cells from 1. */
export interface Source {
  number: number;
  key: string;
  code: string;
}

export class Lesson {
  /** `script` holds the editor. `cells` are those that a browser can run, hidden ones too. */
  constructor(
    private readonly page: string,
    readonly script: string,
    readonly cells: Source[],
  ) {}

  /** This page's lesson, if it is one. */
  static find(): Lesson | undefined {
    const json = document.querySelector("#dp-lesson")?.textContent;
    if (!json) return;
    const { page, script, cells } = JSON.parse(json);
    return new Lesson(page, script, cells);
  }

  edit(key: string): SavedText {
    return new SavedText(`edit/${this.page}/${key}`, `undone/${this.page}/${key}`);
  }

  code(cell: Source): string {
    return this.edit(cell.key).text ?? cell.code;
  }

  editedCells(): Source[] {
    return this.cells.filter((cell) => this.edit(cell.key).text !== null);
  }

  /** The keys of every edit that is saved for this page, in any edition. */
  editedKeys(): string[] {
    const prefix = `edit/${this.page}/`;
    const own = keys().filter((key) => key.startsWith(prefix) && read(key) !== null);
    return own.map((key) => key.slice(prefix.length));
  }
}

/** The cell's code as the page shows it. A cell whose code is left off the site has none. */
export function shownCode(cell: Source): HTMLElement | null {
  return document.querySelector(`#code-${cell.number} .cell_input`);
}
