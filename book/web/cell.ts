// A cell on an exercise page or in a lesson: its editor, its buttons, and the output of its run.

import { Editor, indentButtons } from "./editor";
import { button, element, messageOf, revealBelow } from "./page";
import { appendOutput } from "./runtime/output";
import type { Output } from "./runtime/protocol";
import type { CallOptions } from "./runtime/python";
import type { SavedText } from "./saved-text";

export abstract class Cell {
  protected editor?: Editor;
  /** What `codeToRun` was for the output on show. */
  protected ran?: string;
  private running?: AbortController;
  protected readonly input = element("div", { className: "dp-input" });
  protected readonly toolbar = element("div", { className: "dp-toolbar" });
  protected readonly output = element("div", { className: "dp-output", ariaLive: "polite" });
  protected readonly outOfDate = element(
    "p",
    { className: "dp-out-of-date", hidden: true },
    "Out of date: the code has changed since this output was made.",
  );
  protected readonly activity = element("span", { className: "dp-activity", role: "status" });
  protected readonly runButton = button("Run", () => this.run());
  protected readonly stop = button("Stop", () => this.running?.abort(new Error("Stopped.")));
  protected readonly indents = indentButtons((more) => this.editor?.indent(more));
  protected readonly reset = button("Reset", () => this.putBack("given"), "dp-quiet");
  protected readonly undo = button("Undo", () => this.putBack("earlier"), "dp-quiet");

  /** `given` is the text that the cell came with. One that the learner added has none. */
  constructor(
    protected readonly root: HTMLElement,
    protected readonly label: string,
    private readonly given: string | null,
    protected readonly saved: SavedText,
  ) {
    this.runButton.title = "Shift+Enter";
    if (given === null) this.reset.textContent = "Clear";
    else this.reset.title = "Put back what you were given";
    this.undo.title = "Bring back what was here before. Press again for older versions.";
    root.classList.add("tex2jax_ignore");
    this.showActivity("");
    // The theme would turn the page on an arrow, and search on "/".
    root.addEventListener("keydown", (event) => event.stopPropagation());
  }

  /** This cell's code, and all the code above it. */
  protected abstract get codeToRun(): unknown;

  protected abstract callPython(options: CallOptions): Promise<unknown>;

  protected get text(): string {
    return this.saved.text ?? this.given ?? "";
  }

  protected save(text: string): void {
    this.saved.save(text === this.given ? null : text);
  }

  /** Keep in step with what is saved. */
  protected refresh(): void {
    this.editor?.show(this.text);
    this.undo.hidden = !this.saved.earlier.length;
    this.root.classList.toggle("dp-has-run", this.ran !== undefined);
    this.outOfDate.hidden = this.ran === undefined || this.ran === JSON.stringify(this.codeToRun);
  }

  /** `mainAction` is that of Ctrl+Enter. */
  protected addEditor(mainAction: () => void): Editor {
    const keys = { "Mod-Enter": mainAction, "Ctrl-Enter": mainAction };
    const shortcuts = { ...keys, "Shift-Enter": () => this.run() };
    this.editor = new Editor(`Code: ${this.label}`, (t) => this.save(t), shortcuts, this.text);
    this.input.append(this.editor.element);
    return this.editor;
  }

  private putBack(which: "given" | "earlier"): void {
    this.running?.abort();
    this.clearOutput();
    if (which === "given") this.saved.replace(this.given === null ? "" : null);
    else this.saved.undo();
    if (this.undo.hidden) this.reset.focus();
  }

  protected clearOutput(ran?: string): void {
    this.ran = ran;
    this.output.replaceChildren();
    this.refresh();
  }

  protected run(): void {
    const code = JSON.stringify(this.codeToRun);
    // The old output stays until there is a new one, so that the page does not jump.
    let hasShown = false;
    const show = (output: Output) => {
      if (output.kind === "status") return this.showActivity(output.text);
      if (!hasShown) this.clearOutput(code);
      hasShown = true;
      appendOutput(this.output, output);
    };
    const work = async (signal: AbortSignal) => {
      await this.callPython({ signal, onOutput: show });
      const text = "It ran, and showed nothing. To see a value, put it on the last line.";
      if (!hasShown) show({ kind: "note", text });
    };
    this.whileBusy("Waiting for Python…", work, show);
  }

  protected async whileBusy(
    words: string,
    work: (signal: AbortSignal) => Promise<unknown>,
    show = (output: Output) => appendOutput(this.output, output),
  ): Promise<void> {
    if (this.running) return;
    this.running = new AbortController();
    this.showActivity(words);
    await work(this.running.signal).catch((error) => {
      const wasReset = error instanceof DOMException && error.name === "AbortError";
      if (!wasReset) show({ kind: "note", text: messageOf(error) });
    });
    this.running = undefined;
    this.showActivity("");
    revealBelow(this.toolbar);
  }

  private showActivity(words: string): void {
    this.activity.textContent = words;
    this.stop.ariaDisabled = String(!words);
    this.root.classList.toggle("dp-busy", Boolean(words));
  }
}
