// Written reports: dropping a file, copying a reply, and working through clusters by keyboard.
"use strict";

for (const button of $$("[data-copy]")) {
  button.hidden = false;
  button.focus();
  button.addEventListener("click", async () => {
    const field = document.getElementById(button.dataset.copy);
    field.select();
    // The clipboard's API exists only on HTTPS and on localhost.
    await (navigator.clipboard?.writeText(field.value) ?? document.execCommand("copy"));
    button.textContent = "Copied";
    field.addEventListener("input", () => (button.textContent = "Copy"), { once: true });
  });
}

for (const button of $$("[data-fill]")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    const field = button.form.elements[button.dataset.fill];
    field.value = button.value;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

for (const field of $$("[data-drop]")) {
  const check = () => field.form.requestSubmit($("[value=check]", field.form));
  const hasFile = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => hasFile(event) && event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!hasFile(event)) return;
    event.preventDefault();
    field.form.elements[field.dataset.drop].files = event.dataTransfer.files;
    check();
  });
  field.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && check());
}

function moveAmong(stops, step) {
  const here = stops.findLastIndex((stop) => stop.closest("li, .cluster").contains(document.activeElement));
  const next = stops[Math.max(here + step, 0)];
  next?.focus({ preventScroll: true });
  (next?.closest("li") ?? next?.closest(".cluster"))?.scrollIntoView({ block: next.closest("li") ? "nearest" : "start" });
}

// True if the key was the page's. Once a form is on its way, no key may act on the page that is leaving.
let sent = false;
function handleClusterKey({ key, target, shiftKey }) {
  const cluster = target.closest(".cluster");
  const reason = target.closest(".cluster details[open] .stack");
  if (sent) return true;
  if (key === "Escape" && reason) return (reason.parentElement.open = false), $("[data-stop]", cluster).focus(), true;
  if (key === "Enter" && reason && !shiftKey) return cluster.requestSubmit($(".primary", reason)), true;
  if (reason) return false;
  if (key === "j" || key === "k") return moveAmong($$("[data-stop]"), key === "j" ? 1 : -1), true;
  if (key === "J" || key === "K") return moveAmong($$("h2 [data-stop]"), key === "J" ? 1 : -1), true;
  if (key === "x" && target.closest("li")) return $("[type=checkbox]", target.closest("li"))?.click(), true;
  const control = cluster && $$("[data-press]", cluster).find((each) => each.dataset.press === key);
  if (control?.matches("summary")) (control.parentElement.open = true), focusForm(control.nextElementSibling);
  else control?.click();
  return Boolean(control);
}

if ($(".cluster")) {
  const listen = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !handleClusterKey(event)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("keydown", listen, true);
  document.addEventListener("submit", () => (sent = true));
  addEventListener("pageshow", () => {
    sent = false;
    const cluster = $(".cluster:has(details[open])") ?? (/^#at-\d+$/.test(location.hash) && $(location.hash));
    $("details[open] textarea, [data-stop]", cluster || $(".cluster")).focus({ preventScroll: true });
  });
}
