// One slot of an exercise page: an answer, given code, scratch code, or a cell of the learner's.

import { Cell } from "../cell";
import { button, revealBelow } from "../page";
import { type CallOptions, call, start } from "../runtime/python";
import { watch } from "../storage";
import { allWork, restsOnAnswerAlone, savedSlot, saveVerdict } from "../work";
import { mark } from "./marking";
import { cellType, filledSlots } from "./notebook";
import { numberField } from "./numbers";
import { type Choices, choiceInputs, type Input } from "./questions";
import { showVerdicts } from "./verdict";

/** As tools/site/exercises.py writes it. */
export interface Slot {
  key: string;
  kind: "answer" | "given" | "scratch" | "added";
  label: string;
  starter: string;
  number?: boolean;
  choices?: Choices;
}

export class ExerciseCell extends Cell {
  private readonly controls?: Input;

  constructor(
    root: HTMLElement,
    private readonly chapter: string,
    private readonly slot: Slot,
  ) {
    const given = slot.kind === "added" ? null : slot.starter;
    super(root, slot.label, given, savedSlot(chapter, slot.key));
    const save = (text: string) => this.save(text);
    if (slot.number) this.controls = numberField(slot.key, slot.starter, save);
    if (slot.choices) {
      const list = root.closest("section")?.querySelector(".dp-options");
      const wording = [...(list?.querySelectorAll("li > p") ?? [])];
      this.controls = choiceInputs(slot.key, slot.choices, wording, save);
      list?.replaceWith(root); // so that the options follow the question, and the hints them
    }
    if (this.controls) this.input.append(this.controls.element);
    const solution = root.querySelector(".dp-solution-link");
    this.fillToolbar();
    root.replaceChildren(this.input, this.toolbar, this.outOfDate, this.output);
    root.classList.add("dp-live");
    this.controls?.element.classList.add("tex2jax_process");
    if (slot.kind === "answer") showVerdicts(root, chapter, slot.key, solution);
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.target instanceof HTMLInputElement) this.check();
    });
    // Python is fetched only for those who begin to write, and while they do.
    if (!slot.choices) this.input.addEventListener("focusin", () => start().catch(() => {}));
    watch(() => this.refresh());
  }

  private fillToolbar(): void {
    const isAnswer = this.slot.kind === "answer";
    const isCode = cellType(this.slot.key) === "code";
    const check = button("Check", () => this.check(), "dp-primary");
    check.title = "Ctrl+Enter";
    this.runButton.classList.toggle("dp-primary", !isAnswer);
    this.root.classList.toggle("dp-prose", !isCode);
    this.toolbar.append(
      ...(isAnswer ? [check] : []),
      ...(isCode && !this.controls ? [this.runButton] : []),
      ...(isCode && !this.slot.choices ? [this.stop] : []),
      this.activity,
      ...(isCode && !this.controls ? this.indents : []),
      this.reset,
      this.undo,
    );
  }

  protected get codeToRun(): unknown {
    const code = filledSlots(this.chapter).filter(({ key }) => cellType(key) === "code");
    return code.slice(0, code.findIndex(({ key }) => key === this.slot.key) + 1);
  }

  protected async callPython(options: CallOptions): Promise<void> {
    const { chapter, slot } = this;
    const args = { chapter, work: allWork()[chapter] ?? {}, slot: slot.key };
    if (cellType(slot.key) === "code") await call("exercises.run", args, options);
  }

  /** Code that a question's controls cannot express gets an editor. */
  protected refresh(): void {
    if (this.controls?.show(this.text) && !this.editor?.element.matches(":focus-within")) {
      this.editor?.element.remove();
      this.editor = undefined;
    } else if (!this.editor) {
      this.addEditor(() => (this.slot.kind === "answer" ? this.check() : this.run()));
    }
    if (this.controls && this.slot.number) this.controls.element.hidden = Boolean(this.editor);
    super.refresh();
  }

  private check(): void {
    const { chapter, slot } = this;
    if (!this.editor && this.controls?.confirm?.() === false) return;
    this.clearOutput();
    const known = this.controls?.verdict?.(this.text);
    if (known && restsOnAnswerAlone(chapter, slot.key, known)) {
      saveVerdict(chapter, slot.key, allWork(), known);
      revealBelow(this.toolbar);
    } else {
      this.whileBusy("Marking…", (signal) => mark(chapter, slot.key, signal));
    }
  }
}
