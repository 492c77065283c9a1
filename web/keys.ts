import { byId } from "./dom.ts";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, ArrowRight: 1, ArrowLeft: -1 };

/** `/` goes to the search box, up and down move between it and the hits, left and right along the histogram. */
export function listenToKeys(): void {
  const input = byId<HTMLInputElement>("query");
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (document.querySelector("dialog[open]")) return;
    if (key === "/" && target !== input) {
      event.preventDefault();
      input.focus();
      input.select();
    }
    if (!Object.hasOwn(STEPS, key)) return;
    const isVertical = key === "ArrowDown" || key === "ArrowUp";
    const stops = [...document.querySelectorAll<HTMLElement>(isVertical ? "#query, #hits h2 a" : ".bars button")];
    const at = stops.indexOf(target as HTMLElement);
    if (at < 0) return;
    event.preventDefault();
    stops[at + STEPS[key]]?.focus();
  });
}
