// Keyboard shortcuts, and filters that apply at once. The console works without either.
"use strict";

const items = [...document.querySelectorAll(".item")];
items[0]?.focus({ preventScroll: true });

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, textarea, select");
  // A key that is held down must not decide on item after item.
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;

  const item = event.target.closest(".item");
  const step = { j: 1, k: -1 }[event.key];
  if (step) {
    items[item ? items.indexOf(item) + step : 0]?.focus();
    return;
  }
  const candidates = item ? item.querySelectorAll("[data-key]") : document.querySelectorAll("input[data-key]");
  const target = [...candidates].find((element) => element.dataset.key === event.key);
  if (target) {
    event.preventDefault();
    target.focus();
    target.click();
  }
});

for (const select of document.querySelectorAll(".filters select")) {
  select.addEventListener("change", () => select.form.requestSubmit());
}
