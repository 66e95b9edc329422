// Turns text into the terms that are matched. Pages and queries go through the same steps.

import { stemmer } from "stemmer";

export const WORD = /[\p{L}\p{N}]+(?:['’_][\p{L}\p{N}]+)*/gu;

const SHORT_LINE = 6; // stems: a heading, a bold term or a query

const GREEK: Record<string, string> = {
  α: "alpha",
  γ: "gamma",
  δ: "delta",
  ε: "epsilon",
  ϵ: "epsilon",
  θ: "theta",
  π: "pi",
  σ: "sigma",
  τ: "tau",
};

const COMMON = new Set(
  `a an and are as at be by can did do does for from has have how i if in is it its me my of on or
  s should so that the this to versus vs was we what when which why will with you your`.split(
    /\s+/,
  ),
);

/** British spellings become American. A word that is caught by mistake changes everywhere alike. */
const SPELLINGS: [RegExp, string][] = [
  [/(?<=\w{3}[iy])s(?=(e[drs]?|ers|ing|ations?)$)/, "z"],
  [/(?<=\w{3})our/, "or"],
  [/(?<=\w{2}[bt])re(?=s?$)/, "er"],
  [/(?<=\w{3})ll(?=(ed|ers?|ing)$)/, "l"],
];

const stemmed = new Map<string, string>(); // since most words come many times

function stem(word: string): string {
  const found =
    stemmed.get(word) ??
    stemmer(SPELLINGS.reduce((text, [from, to]) => text.replace(from, to), word));
  stemmed.set(word, found);
  return found;
}

/** The stems of a text's words, in order, without the commonest. */
export function stems(text: string): string[] {
  const plain = text
    .toLowerCase()
    .replace(/\\(?:var)?([a-z]+)/g, (_, name) =>
      Object.values(GREEK).includes(name) ? ` ${name} ` : " ",
    )
    .replace(/\p{Script=Greek}/gu, (letter) => ` ${GREEK[letter] ?? letter} `)
    .replace(/\b(?:\w+n['’]t|cannot)\b/g, "not");
  const words = plain.match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !COMMON.has(word)).map(stem);
}

/**
 * Each stem, and three kinds of longer term, which reward a closer match: each pair of neighbours,
 * a short line as a whole, and a name_in_code as a whole.
 */
export function terms(text: string): string[] {
  return text.split("\n").flatMap((line) => {
    const single = stems(line);
    const pairs = single.slice(1).map((second, at) => `${single[at]} ${second}`);
    const whole = single.length && single.length <= SHORT_LINE ? [`=${single.join(" ")}`] : [];
    const names = line.toLowerCase().match(/\b[a-z]{2,}(?:_[a-z]+)+/g) ?? [];
    return [...single, ...pairs, ...whole, ...names];
  });
}

/** Each run of a query's words, as the term that a heading of just those words would have. */
export function runs(query: string): string[] {
  const single = stems(query);
  const found = single.flatMap((_, start) =>
    single.slice(start, start + SHORT_LINE).map((_, more) => single.slice(start, start + more + 1)),
  );
  return found.map((run) => `=${run.join(" ")}`);
}
