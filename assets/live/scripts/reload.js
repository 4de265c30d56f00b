// Following the course's files, and keeping the learner's work across a reload.
import { all, counted, faultBox, hasFocus, make, part } from "./dom.js";
import { ask } from "./server.js";

const POLL_MILLISECONDS = 400;

/** A value that lasts as long as this tab, for this page. @param {string} name */
export function kept(name) {
  const key = `${location.pathname}${location.search} ${name}`;
  return {
    /** @returns {any} */
    read() {
      try {
        return JSON.parse(sessionStorage.getItem(key) ?? "null");
      } catch {
        return null;
      }
    },
    /** A browser may refuse storage. @param {unknown} value */
    write(value) {
      try {
        sessionStorage.setItem(key, JSON.stringify(value));
      } catch {}
    },
  };
}

const place = kept("place");
const focusable = () => all(document, "main textarea, main .instruction");

export function reload() {
  const active = document.activeElement;
  const caret = active instanceof HTMLTextAreaElement && [
    active.selectionStart,
    active.selectionEnd,
  ];
  const open = all(document, "main details").map((it) => it.hasAttribute("open"));
  place.write({ top: scrollY, focus: focusable().findIndex(hasFocus), caret, open });
  location.reload();
}

/** To be called once the page has all its parts again. */
export function returnToPlace() {
  const { top, focus, caret, open } = place.read() ?? {};
  if (top === undefined) return;
  place.write(null);
  const folds = all(document, "main details");
  if (folds.length === open.length) {
    for (const [at, fold] of folds.entries()) fold.toggleAttribute("open", open[at]);
  }
  const active = focusable()[focus];
  active?.focus({ preventScroll: true });
  if (active instanceof HTMLTextAreaElement && caret) active.setSelectionRange(caret[0], caret[1]);
  scrollTo({ top });
}

/** Calls `changed` after each change to the course. @param {() => unknown} changed */
export async function watch(changed) {
  let edition = part(document, "meta[name=course-edition]").getAttribute("content");
  const offline = make("div", { className: "offline", role: "status" });
  document.body.append(offline);
  showFaults();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    if (document.hidden || document.querySelector(".dragging")) continue;
    const answer = await ask("edition");
    if (Boolean(answer.fault) !== offline.hasChildNodes()) {
      offline.replaceChildren(answer.fault ? faultBox(answer.fault) : "");
      offline.normalize();
    }
    if (answer.fault || answer.edition === edition) continue;
    edition = answer.edition;
    changed();
    showFaults();
  }
}

async function showFaults() {
  /** @type {import("./server.js").Answer<{faults: import("./server.js").Fault[], count: number}>} */
  const answer = await ask("faults");
  document.querySelector(".faults")?.remove();
  if (answer.fault || answer.count === 0) return;
  const title = `The course has ${counted(answer.count, "error")}`;
  const list = make("div", { tabIndex: 0 }, ...answer.faults.map(faultBox));
  const folded = kept("faults folded");
  const box = make("details", { className: "faults", open: !folded.read() });
  box.append(make("summary", {}, title), list);
  box.addEventListener("toggle", () => folded.write(!box.open));
  document.body.append(box);
}
