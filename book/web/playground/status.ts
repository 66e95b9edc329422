// The words under the board: what it shows, what is wrong, or what it is waiting for.

import { button, element } from "../page";
import { div, setText } from "./controls";
import { ownBoard } from "./own-code";
import { CAN_RUN, currentFailure, isExact, isLoaded, replyToDraw, retry } from "./solver";
import { subscribe } from "./state";

const FROM_DISK =
  "To work this out, the page must come from a web server. Run " +
  "python -m http.server --bind 127.0.0.1 in the site's folder, and open the address it prints.";
const LOADING = "Python is loading. Your changes are kept, and the values will follow.";

export function statusPanel(): HTMLElement {
  const [status, warning] = [element("p"), element("p", { className: "dp-warning" })];
  const settled = div("dp-fades", status, warning);
  const waiting = element("p", { className: "dp-waiting" });
  const again = button("Try again", retry);
  const panel = element("div", { className: "dp-status", role: "status" }, waiting, settled);
  subscribe(() => {
    const [reply, failure] = [replyToDraw(), currentFailure()];
    const delay = !CAN_RUN ? FROM_DISK : isLoaded ? "" : LOADING;
    setText(waiting, failure || (isExact() ? "" : delay));
    again.hidden = !failure;
    settled.hidden = !reply && Boolean(waiting.textContent);
    // A screen reader could not keep up with a run that is playing.
    panel.ariaLive = document.querySelector("[data-playing=true]") ? "off" : "polite";
    if (!reply) return;
    setText(status, ownBoard() ? "" : reply.status.join(reply.race ? "\n" : " "));
    setText(warning, reply.warnings.join("\n"));
  });
  return div("dp-report", panel, again);
}
