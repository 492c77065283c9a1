// Every element of the page is made here, from nodes and strings. No markup is ever parsed, so text stays text.

export type Child = Node | string | false | undefined;

type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => unknown)>;

/** An element. A function is a listener (`onclick`), `true` an empty attribute, and `false` or nothing none. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...present(children));
  return element;
}

function present(children: Child[]): (Node | string)[] {
  return children.filter((child) => child !== false && child !== undefined);
}

export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

/** Replaces an element's children. If one had the focus, it passes to the new one with the same `data-key`. */
export function fill(element: HTMLElement, ...children: Child[]): void {
  const focused = document.activeElement as HTMLElement | null;
  const key = element.contains(focused) ? focused?.dataset.key : undefined;
  element.replaceChildren(...present(children));
  if (key === undefined) return;
  const candidates = [...element.querySelectorAll<HTMLElement>("[data-key]")];
  candidates.find(({ dataset }) => dataset.key === key)?.focus({ preventScroll: true });
}

/** Gives an element the `--share`, from 0 to 1, by which the style sheet draws its bar. */
export function withShare<Type extends HTMLElement>(element: Type, part: number, whole: number): Type {
  element.style.setProperty("--share", String(whole > 0 ? part / whole : 0));
  return element;
}

/** Text with these `[start, end)` stretches marked. */
export function marked(text: string, matches: [number, number][]): Child[] {
  const parts = matches.flatMap(([start, end], i) => [
    text.slice(matches[i - 1]?.[1] ?? 0, start),
    h("mark", {}, text.slice(start, end)),
  ]);
  return [...parts, text.slice(matches.at(-1)?.[1] ?? 0)];
}

/** Shows a dialog with a title, a button that closes it, and a body. */
export function showDialog(dialog: HTMLDialogElement, title: string, ...body: Child[]): void {
  const close = h(
    "button",
    { class: "close", "aria-label": "Close", "data-key": "close", onclick: () => dialog.close() },
    "×",
  );
  fill(
    dialog,
    h("div", { class: "dialog-head" }, h("h2", { id: `${dialog.id}-title` }, title), close),
    h("div", { class: "dialog-body", tabindex: 0 }, ...body),
  );
  // Its children cover it, so a click on the dialog itself is on the backdrop.
  dialog.onpointerdown = ({ target }) => target === dialog && dialog.close();
  if (!dialog.open) dialog.showModal();
}
