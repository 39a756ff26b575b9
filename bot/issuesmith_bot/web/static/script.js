// Progressive enhancement: every page also works without JavaScript.

const POLL_INTERVAL_MS = 700;

function enableCopyButtons() {
  for (const button of document.querySelectorAll("[data-copy-source]")) {
    button.hidden = !navigator.clipboard; // Available on HTTPS and localhost only.
    button.onclick = async () => {
      const source = document.getElementById(button.dataset.copySource);
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy"), 1500);
    };
  }
}

function bindEmptyCheckboxes() {
  for (const checkbox of document.querySelectorAll("[data-disables]")) {
    const field = document.getElementById(checkbox.dataset.disables);
    checkbox.onchange = () => (field.disabled = checkbox.checked);
    checkbox.onchange();
  }
}

// Keeps the form's values in sessionStorage, which lasts until sign-out or until the tab closes.
function persistDraft(form) {
  const key = form.getAttribute("action");
  const url = location.pathname + location.search;
  const fields = [...form.querySelectorAll("input:not([type=hidden]), textarea, select")];
  const getValueProperty = (field) => (field.type === "checkbox" ? "checked" : "value");

  // A newly opened example or run replaces the draft. Back and Reload restore it.
  const draft = JSON.parse(sessionStorage.getItem(key));
  const isRevisit = performance.getEntriesByType("navigation")[0].type !== "navigate";
  if (draft && ("pristine" in form.dataset || (isRevisit && draft.url === url))) {
    for (const field of fields) field[getValueProperty(field)] = draft.values[field.name] ?? "";
  }

  const saveDraft = () => {
    const entries = fields.map((field) => [field.name, field[getValueProperty(field)]]);
    sessionStorage.setItem(key, JSON.stringify({ url, values: Object.fromEntries(entries) }));
  };
  form.addEventListener("input", saveDraft);
  saveDraft();
}

// Polls this page until it has the result. The form is not replaced, since it may have edits.
async function pollRun() {
  const result = document.getElementById("result");
  while (result?.hasAttribute("data-pending")) {
    await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
    const response = await fetch(location.pathname).catch(() => null);
    if (!response || response.status >= 500) continue;
    if (!response.ok) return location.reload();
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const updatedResult = page.getElementById("result");
    if (updatedResult.hasAttribute("data-pending")) {
      for (const { id, textContent } of updatedResult.querySelectorAll("[data-live]")) {
        const element = document.getElementById(id);
        if (element.textContent !== textContent) element.textContent = textContent;
      }
    } else {
      result.replaceChildren(...updatedResult.children);
      result.removeAttribute("data-pending");
      enableCopyButtons();
    }
  }
}

enableCopyButtons();
pollRun();
try {
  document.querySelectorAll("[data-draft]").forEach(persistDraft);
  document.querySelector("[data-clears-drafts]")?.addEventListener("submit", () => sessionStorage.clear());
} finally {
  bindEmptyCheckboxes(); // After the restore, and also if the browser blocks storage.
}
