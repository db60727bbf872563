// @ts-check
// Comforts on top of pages that work without them. Each is switched on by a data attribute.

/**
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
const all = (selector) => [...document.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);

/** @param {string} html */
const parsePage = (html) => new DOMParser().parseFromString(html, "text/html");

/**
 * Has a screen reader say something.
 * @param {string} text
 */
function announce(text) {
  document.getElementById("announcer")?.replaceChildren(text);
}

/** Prepares elements that are new on the page. */
function enhance() {
  for (const element of all("[data-needs-script]")) element.hidden = false;
  for (const time of all("time[datetime]:not([title])")) {
    const instant = new Date(time.getAttribute("datetime") ?? "");
    time.title = `Your time: ${instant.toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" })}`;
  }
}

/** @param {HTMLElement} button */
async function copy(button) {
  const code = button.parentElement?.querySelector("code");
  if (!code) return;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // Browsers offer the clipboard only over https and on localhost.
    getSelection()?.selectAllChildren(code);
    button.textContent = "Selected";
  }
  announce(button.textContent);
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

/**
 * Counts down from the server's figure, since the visitor's clock may be wrong.
 * @param {HTMLElement} element
 */
function countDown(element) {
  const end = Date.now() + Number(element.dataset.countdown) * 1000;
  const timer = setInterval(() => {
    const left = Math.max(0, Math.floor((end - Date.now()) / 1000));
    const parts = [
      { amount: Math.floor(left / 86400), unit: "d" },
      { amount: Math.floor(left / 3600) % 24, unit: "h" },
      { amount: Math.floor(left / 60) % 60, unit: "min" },
      { amount: left % 60, unit: "s" },
    ];
    const first = parts.findIndex(({ amount, unit }) => amount > 0 || unit === "s");
    element.textContent = parts.slice(first, first + 2).map(({ amount, unit }) => `${amount} ${unit}`).join(" ");
    if (left === 0) clearInterval(timer);
  }, 1000);
}

/**
 * Fetches an element anew for as long as the server marks it `data-live`.
 * @param {HTMLElement} element
 */
async function keepLive(element) {
  let shown = "";
  for (let pause = 300; element.hasAttribute("data-live"); pause = Math.min(pause * 1.5, 5000)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (document.hidden) continue;
    const html = await fetch(location.href).then((answer) => (answer.status < 500 ? answer.text() : null), () => null);
    if (html === null) continue;
    const fresh = parsePage(html).getElementById(element.id);
    if (!fresh) return;
    if (fresh.outerHTML === shown) continue;
    shown = fresh.outerHTML;
    element.replaceWith(fresh);
    element = fresh;
    enhance();
  }
  announce(element.dataset.done ?? "");
}

/** @param {HTMLElement} zone */
function acceptDrops(zone) {
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("dragging");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("dragging"));
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("dragging");
    const input = zone.querySelector("input");
    const dropped = event.dataTransfer;
    if (!input || !dropped?.files.length) return;
    const isOneFile = dropped.files.length === 1 && !dropped.items[0]?.webkitGetAsEntry()?.isDirectory;
    if (isOneFile) input.files = dropped.files;
    showStatus(input.form, isOneFile ? "" : "Drop one file. Put a folder, or several files, into one zip.");
  });
}

/**
 * @param {HTMLFormElement | null} form
 * @param {string} text
 */
function showStatus(form, text) {
  form?.querySelector("[data-status]")?.replaceChildren(text);
}

/**
 * Sends a form with a progress bar. The answer's `data-outcome` replaces the form's, so the file stays chosen.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
function upload(form, button) {
  const input = form.querySelector("input[type=file]");
  const size = input instanceof HTMLInputElement ? (input.files?.[0]?.size ?? 0) : 0;
  const limit = Number(form.dataset.upload);
  if (input instanceof HTMLInputElement && !input.reportValidity()) return;
  if (size > limit) {
    showStatus(form, `This file is larger than the limit of ${Math.floor(limit / 2 ** 20)} MiB.`);
    return;
  }
  const address = new URL(button?.getAttribute("formaction") ?? form.action, location.href).href;
  const progress = form.querySelector("progress");
  const body = new FormData(form, button);
  /** @param {boolean} isBusy */
  const setBusy = (isBusy) => {
    for (const each of form.querySelectorAll("button")) each.disabled = isBusy;
    if (progress) progress.hidden = !isBusy;
    showStatus(form, isBusy ? "Uploading…" : "");
  };
  const request = new XMLHttpRequest();
  request.upload.addEventListener("progress", ({ loaded, total }) => progress?.setAttribute("value", `${loaded / total}`));
  request.upload.addEventListener("load", () => showStatus(form, "Checking the files…"));
  request.addEventListener("loadend", () => {
    const destination = request.getResponseHeader("Location");
    if (destination) {
      location.assign(destination);
      return;
    }
    setBusy(false);
    const outcome = parsePage(request.responseText).querySelector("[data-outcome]");
    if (!(outcome instanceof HTMLElement)) {
      showStatus(form, "The upload did not get through. If you have changed the file, choose it again. Then retry.");
      return;
    }
    form.querySelector("[data-outcome]")?.replaceWith(outcome);
    enhance();
    outcome.focus();
  });
  request.open("POST", address);
  request.setRequestHeader("X-Requested-With", "XMLHttpRequest");
  setBusy(true);
  request.send(body);
}

/** Lets a letter press the element whose `data-key` it is. */
function acceptKeys() {
  // A second key, pressed before the next page has come, would answer this page again.
  let isLeaving = false;
  addEventListener("pageshow", () => (isLeaving = false));
  document.addEventListener("keydown", ({ key, repeat, altKey, ctrlKey, metaKey }) => {
    const pressed = all("[data-key]").find((element) => element.dataset.key === key.toLowerCase());
    if (!pressed || isLeaving || repeat || altKey || ctrlKey || metaKey) return;
    isLeaving = true;
    pressed.focus();
    pressed.click();
  });
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.matches("[data-copy]")) void copy(target);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
  } else if (form.dataset.upload) {
    event.preventDefault();
    upload(form, event.submitter);
  }
});

// An upload form that comes back from the browser's history has a spent key and a stale quota.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && document.querySelector("[data-upload]")) location.reload();
});

enhance();
all("[data-countdown]").forEach(countDown);
all("[data-live]").forEach((element) => void keepLive(element));
all(".dropzone").forEach(acceptDrops);
if (document.querySelector("[data-key]")) acceptKeys();
