// A lesson's cell once it is open. Until it has run, its stored output shows.

import { Cell } from "../cell";
import { element } from "../page";
import { type CallOptions, call } from "../runtime/python";
import { unsavedKeys, watch } from "../storage";
import type { Lesson, Source } from "./lesson";

const labelOf = (cell: Source) => `Cell ${cell.number}`;

export class LessonCell extends Cell {
  private readonly remark = element("p", { className: "dp-remark" });

  /** `code` is the page's own copy of the cell's code, which the editor replaces. */
  constructor(
    private readonly lesson: Lesson,
    private readonly source: Source,
    code: HTMLElement,
  ) {
    const root = code.closest(".cell") as HTMLElement;
    super(root, labelOf(source), source.code, lesson.edit(source.key));
    this.addEditor(() => this.run());
    this.runButton.classList.add("dp-primary");
    this.toolbar.append(this.runButton, this.stop, this.activity, ...this.indents);
    this.toolbar.append(this.reset, this.undo);
    const head = element("div", { className: "dp-head" }, this.label);
    const parts = [head, this.input, this.toolbar, this.remark];
    code.closest("details")?.setAttribute("open", "");
    code.replaceWith(element("div", { className: "dp-live" }, ...parts));
    root.querySelector(".dp-offer")?.remove();
    root.append(this.outOfDate, this.output);
    root.classList.add("dp-lesson-cell");
    watch(() => this.refresh());
  }

  focus(): void {
    this.editor?.focus();
  }

  protected get codeToRun(): string[][] {
    const cells = this.lesson.cells.filter((cell) => cell.number <= this.source.number);
    return cells.map((cell) => [labelOf(cell), this.lesson.code(cell)]);
  }

  protected callPython(options: CallOptions): Promise<unknown> {
    return call("lessons.run", { cells: this.codeToRun }, options);
  }

  protected refresh(): void {
    super.refresh();
    const edited = this.lesson.editedCells().filter((cell) => cell.number < this.source.number);
    const links = edited.flatMap((cell, index) => [
      index ? ", " : "Your edits above run first: ",
      element("a", { href: `#code-${cell.number}` }, labelOf(cell).toLowerCase()),
    ]);
    this.remark.replaceChildren(
      ...(edited.length ? [...links, ". "] : []),
      ...(unsavedKeys().length ? ["This browser is not saving your edits."] : []),
    );
  }
}
