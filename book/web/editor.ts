// A Python editor. Tab is left to the browser, so that it always moves on.

import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  indentMore,
} from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { button } from "./page";

/** A line that wraps goes on further in than it began, so that Python's blocks stay clear. */
const hangingIndent = EditorView.decorations.compute(["doc"], ({ doc }) =>
  Decoration.set(
    Array.from({ length: doc.lines }, (_, index) => {
      const line = doc.line(index + 1);
      const style = `--hang: ${Math.min(line.text.search(/\S|$/), 16) + 2}ch`;
      return Decoration.line({ attributes: { style } }).range(line.from);
    }),
  ),
);

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  readonly element: HTMLElement;

  /** `shortcuts` maps keys, as CodeMirror names them, to what they do. */
  constructor(
    label: string,
    onEdit: (text: string) => void,
    shortcuts: Record<string, () => void>,
    doc: string,
  ) {
    const bindings = Object.entries(shortcuts).map(([key, action]) => ({
      key,
      run: () => {
        action();
        return true;
      },
    }));
    this.extensions = [
      Prec.highest(keymap.of(bindings)),
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
      python(),
      indentUnit.of("    "),
      indentOnInput(),
      history(),
      lineNumbers(),
      bracketMatching(),
      closeBrackets(),
      autocompletion({ activateOnTyping: false }),
      syntaxHighlighting(classHighlighter),
      EditorView.lineWrapping,
      hangingIndent,
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onEdit(state.doc.toString());
      }),
    ];
    this.view = new EditorView({ doc, extensions: this.extensions });
    this.element = this.view.dom;
  }

  /** Show text from elsewhere, such as another tab. Ctrl+Z forgets its steps, or would undo that. */
  show(doc: string): void {
    const { state } = this.view;
    if (state.toText(doc).eq(state.doc)) return;
    this.view.setState(EditorState.create({ doc, extensions: this.extensions }));
  }

  focus(): void {
    this.view.focus();
  }

  indent(more: boolean): void {
    (more ? indentMore : indentLess)(this.view);
    this.focus();
  }
}

/** Buttons that outdent and indent, since a phone has no keys for that. */
export function indentButtons(indent: (more: boolean) => void): HTMLButtonElement[] {
  return [false, true].map((more) => {
    const made = button(more ? "⇥" : "⇤", () => indent(more), "dp-quiet");
    made.ariaLabel = more ? "Indent" : "Outdent";
    made.title = `${made.ariaLabel} (Ctrl+${more ? "]" : "["})`;
    return made;
  });
}
