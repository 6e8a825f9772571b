// Comforts: the time zone, keys, selecting all, the place in a list, drafts, and a guard against double clicks. Every job can be
// done without them.
"use strict";

const { sessionStorage } = globalThis;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function tellTimeZone() {
  const zone = encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone);
  const secure = document.location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `wellkept_zone=${zone}; Path=/; Max-Age=31536000; SameSite=Lax${secure}`;
}

function bindKeys() {
  const items = all(".item");
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
    // A key that is held down must not decide on item after item.
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;

    const item = event.target.closest(".item");
    const step = { j: 1, k: -1 }[event.key];
    if (step) {
      items[item ? items.indexOf(item) + step : 0]?.focus();
      return;
    }
    const owner = (element) => element.closest(".item") ?? item;
    const bound = all("[data-key]").filter((one) => one.dataset.key === event.key);
    const ofSelection = bound.find((one) => one.matches("#selection button:enabled"));
    const target = ofSelection ?? bound.find((one) => !one.closest("#selection") && owner(one) === item);
    if (target) {
      event.preventDefault();
      target.focus();
      target.click();
    }
  });
}

// Arrow keys change a list's value at every step, so only a choice by pointer applies at once.
function applyFiltersAtOnce() {
  let byKeyboard = false;
  document.addEventListener("keydown", () => (byKeyboard = true));
  document.addEventListener("pointerdown", () => (byKeyboard = false));
  for (const select of all(".filters select")) {
    select.addEventListener("change", () => byKeyboard || select.form.requestSubmit());
  }
}

function countSelection(form) {
  const everything = form.querySelector("[data-select-all]");
  const boxes = all("input[form=selection]");
  const update = () => {
    const ticked = boxes.filter((box) => box.checked);
    form.querySelector("output").value = `${ticked.length} selected`;
    form.elements.at.value = ticked.length ? all(".item").indexOf(ticked[0].closest(".item")) : "";
    everything.checked = ticked.length === boxes.length;
    everything.indeterminate = ticked.length > 0 && !everything.checked;
    for (const button of all("button", form)) button.disabled = ticked.length === 0;
  };
  everything.parentElement.hidden = false;
  everything.addEventListener("change", () => {
    for (const box of boxes) box.checked = everything.checked;
    update();
  });
  for (const box of boxes) box.addEventListener("change", update);
  globalThis.addEventListener("pageshow", update);
}

// A draft stays in this tab until it is saved or discarded, or its writer signs out.
function keepDraft(form) {
  const key = `draft ${form.dataset.draft}`;
  const keep = () => {
    const draft = {};
    for (const { name, value } of all("[name]:not([type=hidden])", form)) {
      const was = form.elements[`was-${name}`];
      if (was?.value === value) continue;
      draft[name] = value;
      if (was) draft[was.name] = was.value;
    }
    sessionStorage.setItem(key, JSON.stringify(draft));
  };
  if ("refused" in form.dataset) {
    keep();
  } else {
    for (const [name, value] of Object.entries(JSON.parse(sessionStorage.getItem(key)) ?? {})) {
      form.elements[name].value = value;
      form.closest("details").open = true;
    }
  }
  form.addEventListener("input", keep);
  form.addEventListener("submit", () => sessionStorage.setItem("sent", key));
  form.querySelector("[data-discard]").addEventListener("click", () => sessionStorage.removeItem(key));
}

function keepDrafts() {
  if (document.querySelector(".notice:not(.warning)")) sessionStorage.removeItem(sessionStorage.getItem("sent"));
  sessionStorage.removeItem("sent");
  all("[data-draft]").forEach(keepDraft);
  document.querySelector("[action='/sign-out']")?.addEventListener("submit", () => sessionStorage.clear());
}

// The server answers a repeated form as it did the first. But the second half of a double click can land on
// the next page, where another row's button has moved under the pointer.
function ignoreSecondClicks() {
  let isFirstHere = true;
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && (isFirstHere || event.target.closest("form[method=post] button"))) event.preventDefault();
    isFirstHere = false;
  });
}

// Only the first answer has a new token's secret, and a second Enter would take its place.
function sendOnce(form) {
  let isSent = false;
  form.addEventListener("submit", (event) => {
    if (isSent) event.preventDefault();
    isSent = true;
  });
  globalThis.addEventListener("pageshow", () => (isSent = false));
}

// A memory's page leads back to the row that led to it.
function rememberPlace(item, place) {
  for (const link of all("a[href*='list=']", item)) {
    const address = new URL(link.href);
    const list = new URL(address.searchParams.get("list"), address);
    list.searchParams.set("at", place);
    address.searchParams.set("list", list.pathname + list.search);
    link.href = address;
  }
}

function closeNoticeWith(button) {
  button.hidden = false;
  button.addEventListener("click", () => button.closest(".notice").remove());
}

tellTimeZone();
bindKeys();
applyFiltersAtOnce();
ignoreSecondClicks();
all("#selection").forEach(countSelection);
all("[action='/admin/tokens']").forEach(sendOnce);
all("[data-close]").forEach(closeNoticeWith);
keepDrafts();
all(".item").forEach(rememberPlace);
