// The field for a number. It reads arithmetic as people write it, and saves it as Python.

import { element } from "../page";
import type { Input } from "./questions";

/** These come first, since NFKC would turn 2⁶ into 26 and 5½ into 51⁄2. */
const SMALL_DIGITS: [RegExp, string][] = [
  [/[⁺⁻]?[⁰¹²³⁴-⁹]+/g, "**$&"],
  [/(\d)([¼-¾⅐-⅞])/g, "$1 $2"],
  [/(^|[^\d ]) *([¼-¾⅐-⅞])/g, "$1($2)"],
];
/** These would spoil Python, which has its own use for = and for square brackets. */
const WORKING: [RegExp, string][] = [
  [/^.*[=≈] *(?=.)/, ""], // 11/2 = 5.5
  [/\[/g, "("],
  [/\]/g, ")"],
];
const SIGNS: [RegExp, string][] = [
  [/^[=≈] */, ""],
  [/[−‐-—]/g, "-"],
  [/[×·⋅∙∗✕]/g, "*"],
  [/([\d)] *)[xX](?= *[\d(.-])/g, "$1*"],
  [/[÷∕⁄]/g, "/"],
  [/\^\{([^}]*)\}/g, "**($1)"],
  [/\^/g, "**"],
  [/\b(\d+) +(\d+\/\d+)/g, "($1 + $2)"], // 5 1/2
  [/(\d)[ '’](?=\d{3}\b)/g, "$1"], // 10 000
  [/([\d.,]+) *%(?! *[\d(])/g, "($1 / 100)"],
  [/(\b\d+ *|\) *)\(/g, "$1*("],
  [/(^|[^\w.,])0+(?=\d)/g, "$1"], // Python refuses 07
];
/** Such as 1,500: a decimal in much of the world, and thousands elsewhere. */
const AMBIGUOUS = /^[1-9]\d{0,2},\d{3}$/;
const NUMBER = /[\d.,]*\d/g;

function withPoint(number: string): string {
  if (AMBIGUOUS.test(number)) return number;
  if (/^\d*,\d+$/.test(number)) return number.replace(",", ".");
  if (/^\d{1,3}(,\d{3})+(\.\d+)?$/.test(number)) return number.replaceAll(",", "");
  const hasPointsForThousands = /^\d{1,3}(\.\d{3})+(\.\d{3}|,\d+)$/.test(number);
  return hasPointsForThousands ? number.replaceAll(".", "").replace(",", ".") : number;
}

/** The Python for what was typed and, if that may mean two things, the question to ask. */
function readNumber(typed: string): { python: string; question?: string } {
  // Quotes, a comment, a call or an index show that it is Python already, with Python's commas.
  const isCode = /["#]|[a-z]\w*[([]/i.test(typed.replace(/[\d)] *x */gi, ""));
  const respelt = (text: string, [pattern, spelling]: [RegExp, string]) =>
    text.replace(pattern, spelling);
  const signs = isCode ? SIGNS : [...WORKING, ...SIGNS];
  const plain = signs.reduce(respelt, SMALL_DIGITS.reduce(respelt, typed).normalize("NFKC"));
  if (isCode) return { python: plain };
  const unsure = plain.match(NUMBER)?.find((number) => AMBIGUOUS.test(number));
  const readings = [unsure?.replace(",", ""), Number(unsure?.replace(",", "."))];
  const question =
    unsure && `Is ${unsure} meant as ${readings.join(" or as ")}? Type one of those.`;
  return { python: plain.replace(NUMBER, withPoint), question };
}

export function numberField(id: string, starter: string, onEdit: (code: string) => void): Input {
  const field = element("input", { type: "text", autocomplete: "off", spellcheck: false });
  field.placeholder = "such as 0.75 or 3 / 4";
  const remark = element("p", { className: "dp-reading", role: "status" });
  const reading = () => readNumber(field.value.trim());
  const asCode = () => (field.value.trim() ? `${id} = ${reading().python}` : starter);
  field.oninput = () => onEdit(asCode());
  const label = element("label", { className: "dp-number" }, "Your answer", field);
  return {
    element: element("div", {}, label, remark),
    show(code) {
      const value = code === starter ? "" : code.match(`^${id} = (.*)$`)?.[1];
      if (value !== undefined && code !== asCode()) field.value = value;
      const { python, question } = reading();
      const lead = code === asCode() ? "Read as" : "Press Check to have this read as";
      const words = question ?? (python === field.value.trim() ? "" : `${lead} ${python}`);
      if (remark.textContent !== words) remark.textContent = words;
      remark.classList.toggle("dp-question", Boolean(question));
      return value !== undefined;
    },
    confirm() {
      onEdit(asCode()); // the text may have come from a file, or from an earlier release
      if (reading().question) field.focus();
      return !reading().question;
    },
  };
}
