// Controls for a question. Each stands for a line of code, which is what is saved and handed in.

import { element } from "../page";
import type { Verdict } from "../work";

export interface Input {
  element: HTMLElement;
  /** Show this code, or return false if the controls cannot express it. */
  show(code: string): boolean;
  /** Called before a check. False if the learner must first say what they mean. */
  confirm?(): boolean;
  /** The verdict on this code, if it is known without Python. */
  verdict?(code: string): Verdict | undefined;
}

/** Every way to answer, marked by the grader as the site was built: see tools/site/choices.py. */
export interface Choices {
  groups: { name: string; options: string[]; several: boolean }[];
  pieces: string[];
  /** The inputs that are on, and the code and feedback as numbers of pieces. */
  answers: [
    on: number[],
    code: number[],
    status: Verdict["status"],
    score: number,
    html: number[],
  ][];
}

/** `wording` holds the lettered options as the page set them, maths included. */
export function choiceInputs(
  id: string,
  { groups, pieces, answers }: Choices,
  wording: Element[],
  onEdit: (code: string) => void,
): Input {
  const joined = (numbers: number[]) => numbers.map((number) => pieces[number]).join("");
  const byCode = new Map(answers.map((answer) => [joined(answer[1]), answer]));
  const fieldsets = groups.map(({ name, options, several }) => {
    const labels = options.map((value, index) => {
      const type = several ? "checkbox" : "radio";
      const input = element("input", { type, name: `${id} ${name}`, value, autocomplete: "off" });
      return element(
        "label",
        {},
        input,
        element("span", {}, ...(wording[index]?.childNodes ?? [value])),
      );
    });
    return element("fieldset", {}, element("legend", {}, name), ...labels);
  });
  const className = wording.length ? "dp-lettered" : "dp-labelled";
  const root = element("div", { className }, ...fieldsets);
  const inputs = [...root.querySelectorAll("input")];
  root.onchange = () => {
    const on = String(inputs.flatMap((input, index) => (input.checked ? [index] : [])));
    onEdit(joined(answers.find((answer) => String(answer[0]) === on)?.[1] ?? []));
  };
  return {
    element: root,
    show(code) {
      const on = byCode.get(code)?.[0];
      for (const [index, input] of inputs.entries()) input.checked = on?.includes(index) ?? false;
      root.inert = !on;
      return on !== undefined;
    },
    verdict(code) {
      const answer = byCode.get(code);
      const uses = { slots: [], pattern: `\\b${id}\\b` };
      return answer && { status: answer[2], score: answer[3], html: joined(answer[4]), uses };
    },
  };
}
