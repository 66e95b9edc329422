// Remembers the section of a chapter that was last read, and offers it on the welcome page.

import { element, isHere, SITE } from "./page";
import { read, watch, write } from "./storage";

/** Ends the address of a page that is being taken up again, and so gives nothing away. */
export const CONTINUING = "?continue";

const KEY = "place"; // its lines are the page, the section's id, and the title of each

function titleOf(section: Element): string {
  const words = section.querySelector("h1, h2, h3, h4")?.textContent ?? "";
  return words.replace(/#$/, "").replace(/\s+/g, " ");
}

/** Only scrolling counts, so that a glance at another chapter does not lose the place. */
export function rememberPlace(): void {
  const page = location.pathname.slice(SITE.pathname.length);
  const sections = [...document.querySelectorAll("article section[id]")];
  const [whole] = sections;
  if (!whole || !/^(lessons|exercises)\//.test(page)) return;
  addEventListener("scroll", () => {
    const here = sections.findLast((each) => each.getBoundingClientRect().top < innerHeight / 3);
    if (!here || here === whole) return;
    const place = [page, here.id, titleOf(whole), titleOf(here)].join("\n");
    if (place !== read(KEY)) write(KEY, place);
  });
}

export function offerPlace(): void {
  if (!isHere("book/welcome")) return;
  const link = element("a", { className: "dp-continue" });
  document.querySelector("article h1")?.after(link);
  watch(() => {
    const [page, id, chapter, section] = read(KEY)?.split("\n") ?? [];
    link.hidden = !section;
    if (!section) return;
    link.href = `${SITE}${page}${CONTINUING}#${id}`;
    link.replaceChildren(
      element("strong", {}, "Continue where you left off"),
      " ",
      element("span", {}, `${chapter} › ${section}`),
    );
  });
}
