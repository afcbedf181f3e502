// What has just happened, and what has gone wrong. A failure stays until it is dismissed.

import { button, el, replace } from "./dom.js";

const TOAST_MS = 4000;
let fading;

export function toast(...parts) {
  const node = replace(document.getElementById("toast"), parts);
  node.classList.add("shown");
  clearTimeout(fading);
  fading = setTimeout(() => node.classList.remove("shown"), TOAST_MS);
}

export function failure(text) {
  const failures = document.getElementById("failures");
  if ([...failures.children].some((shown) => shown.firstChild.textContent === text)) return;
  const notice = el("div.failure", el("span", text), button("Dismiss", () => notice.remove()));
  failures.append(notice);
}
