// Ranks the sections for a query. docs/search.md gives the method, and how well it does.

import MiniSearch from "minisearch";
import { runs, stems, terms, WORD } from "./words";

/** In its texts, maths is in dollar signs and code is in backticks. */
export interface Section {
  address: string;
  title: string;
  trail: string[]; // the page's title, and the headings above this one
  terms: string[]; // what it puts in bold
  passages: string[];
  links: number; // how many of the course's links lead into it
}

export interface Result {
  section: Section;
  matched: Set<string>; // its terms that the query found
}

const FIELD_WEIGHTS = { title: 3, file: 3, questions: 2, terms: 1.5, trail: 0.5, passages: 1 };
// A reader who types a name_in_code wants that name, not its words, on whatever page it is.
const NAME_WEIGHT = 10;
// A heading that is only a part of the query, as "Ties" is of "tie breaking".
const RUN_WEIGHT = 0.3;
const LINK_WEIGHT = 0.15;

/** The first pattern that fits a section's address gives its weight. */
const PAGE_WEIGHTS: [RegExp, number][] = [
  // These repeat the words of the section that teaches a thing, and should come after it.
  [/^exercises\/|^book\/(glossary|library|notation|further_reading)|#summary$/, 0.3],
  // Its headings are whole sentences, and a match counts for less in a long heading.
  [/^book\/pitfalls/, 1.3],
];

/** A section that many links lead to is usually the one that teaches its subject. */
function weight({ address, links }: Section): number {
  const ofPage = PAGE_WEIGHTS.find(([pattern]) => address.match(pattern))?.[1] ?? 1;
  return ofPage * (1 + LINK_WEIGHT * Math.log1p(links));
}

/** The name of a page's file is a second title for its opening. */
function fileName({ address }: Section): string {
  return address.match(/([a-z_]+)\.html$/)?.[1]?.replaceAll("_", " ") ?? "";
}

/** A teacher asks a question just before answering it, so it is nearly a heading. */
function questions({ passages }: Section): string[] {
  const sentences = passages.flatMap((passage) => passage.split(/(?<=[.?]) /));
  return sentences.filter((sentence) => sentence.endsWith("?"));
}

/** The notation page names each Greek letter, in a row such as "γ · The discount, from 0 to 1". */
function namesOfLetters(sections: Section[]): Map<string, string> {
  const notation = sections.filter(({ address }) => address.startsWith("book/notation"));
  const rows = notation.flatMap(({ passages }) => passages);
  const found = rows.map((row) => row.match(/^\$(\\[a-z]+)\$ · The ([a-z ]+)[,:]/));
  return new Map(found.flatMap((row) => (row ? [[stems(row[1] ?? "").join(), row[2] ?? ""]] : [])));
}

/** The terms to look for, from each wording of a query, and how much each counts. */
function termWeights(...wordings: string[]): Map<string, number> {
  const weights = new Map(wordings.flatMap(runs).map((run) => [run, RUN_WEIGHT]));
  for (const term of wordings.flatMap(terms)) {
    weights.set(term, term.includes("_") ? NAME_WEIGHT : 1);
  }
  return weights;
}

export function searcher(sections: Section[]): (query: string) => Result[] {
  const index = new MiniSearch({
    fields: Object.keys(FIELD_WEIGHTS),
    stringifyField: (value) => [value].flat().join("\n"),
    tokenize: terms,
  });
  index.addAll(
    sections.map((section, id) => ({
      ...section,
      id,
      file: fileName(section),
      questions: questions(section),
    })),
  );
  const names = namesOfLetters(sections);
  return (query) => {
    const inWords = query.replace(WORD, (word) => names.get(stems(word).join()) ?? word);
    const weights = termWeights(query, inWords);
    return index
      .search(query, {
        tokenize: () => [...weights.keys()],
        boost: FIELD_WEIGHTS,
        boostTerm: (term) => weights.get(term) ?? 1,
        boostDocument: (id, term) => (term.includes("_") ? 1 : weight(sections[id] as Section)),
      })
      .map((found) => ({ section: sections[found.id] as Section, matched: new Set(found.terms) }));
  };
}
