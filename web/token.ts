import { byId, h } from "./dom.ts";

/** The token is kept for the length of the tab, and never goes into an address. */
const KEY = "pigeonhole-token";

let asking: Promise<void> | undefined;

export function savedToken(): string | null {
  return sessionStorage.getItem(KEY);
}

/** Resolves once another token is saved. Requests that are refused together share one question. */
export function askForToken(): Promise<void> {
  asking ??= new Promise((resolve) => {
    const dialog = byId<HTMLDialogElement>("login");
    const input = h("input", { type: "password", required: true, autocomplete: "off", pattern: "\\s*[ -~]*[!-~]\\s*" });
    const submit = (event: Event): void => {
      event.preventDefault();
      sessionStorage.setItem(KEY, input.value.trim());
      asking = undefined;
      dialog.onclose = null;
      dialog.close();
      resolve();
    };
    dialog.replaceChildren(
      h(
        "form",
        { onsubmit: submit },
        h("h2", { id: "login-title" }, "This index needs a token"),
        savedToken() !== null && h("p", { role: "alert" }, "The server refused that token."),
        h("label", {}, "Token", input),
        h("button", { class: "primary" }, "Unlock"),
      ),
    );
    // There is nothing behind the question to go back to.
    dialog.onclose = () => dialog.open || dialog.showModal();
    dialog.showModal();
  });
  return asking;
}
