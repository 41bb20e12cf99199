// Conveniences only: every page works without this file.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const addressOf = (form) => form.getAttribute("action");
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });

let previewing = Promise.resolve();

function textsOf(form) {
  const fields = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, value.name ?? value]));
  fields.delete("token");
  return fields;
}

// So that a reload keeps the form. Only typing does this, as a change of address can cancel a click's navigation.
function keepInAddress(form) {
  const filled = new URLSearchParams([...textsOf(form)].filter(([, value]) => value));
  history.replaceState(null, "", `${addressOf(form)}?${filled}`);
}

// The server writes the curl commands: a form's own page, asked for as a preview, holds them.
function preview(form) {
  showApplicable(form);
  const fields = textsOf(form);
  fields.set("preview", "1");
  const current = (previewing = (async () => {
    await pause(150);
    if (form.latestPreview !== current) return;
    const page = parse(await (await fetch(addressOf(form), { method: "POST", body: fields })).text());
    for (const old of all("[data-live]", form.closest(".beside") ?? form)) {
      const fresh = all("[data-live]", page).find((each) => each.dataset.live === old.dataset.live);
      if (fresh && form.latestPreview === current) old.replaceChildren(...fresh.childNodes);
    }
  })().catch(() => {}));
  form.latestPreview = current;
}

async function copyCommand(button) {
  await previewing;
  await navigator.clipboard.writeText(button.closest(".command").querySelector("code").textContent);
  button.textContent = "Copied";
  await pause(1500);
  button.textContent = "Copy";
}

// A parameter that does not apply is hidden, and so not sent.
function showApplicable(form) {
  for (const group of all("[data-requires]", form)) {
    group.hidden = Object.entries(JSON.parse(group.dataset.requires)).some(([name, allowed]) => {
      const other = form.elements[`params.${name}`];
      return !allowed.map(String).includes(other.value || other.closest("[data-default]").dataset.default);
    });
    group.querySelector("input, select").disabled = group.hidden;
  }
}

function checkSize(input) {
  const isTooLarge = input.files[0]?.size > Number(input.dataset.mostBytes);
  input.setCustomValidity(isTooLarge ? "This file is over the size limit." : "");
  input.reportValidity();
}

// On the whole page, or a near miss would make the browser open the file.
function acceptDrops() {
  const highlight = (isOver) => document.querySelector(".drop").classList.toggle("over", isOver);
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    highlight(true);
  });
  document.addEventListener("dragleave", () => highlight(false));
  document.addEventListener("drop", (event) => {
    highlight(false);
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    const input = document.querySelector(".drop input");
    input.files = event.dataTransfer.files;
    checkSize(input);
    input.form.requestSubmit();
  });
}

function say(form, text, kind = "") {
  form.querySelector(".said")?.remove();
  form.append(Object.assign(document.createElement("p"), { className: `notice said ${kind}`, role: "status", textContent: text }));
}

// Signing in happens in another tab, so that this one keeps its form and the chosen file.
function askToSignIn(form) {
  const link = Object.assign(document.createElement("a"), { href: "/", target: "_blank", textContent: "Sign in again, in a new tab" });
  say(form, "You have been signed out, or your key has been revoked. Nothing was done. ", "bad");
  form.querySelector(".said").append(link, ", and then send this form once more.");
}

// No page can fill a file field in. So the form is sent from here, and a refused one is given its file back.
async function sendWithFile(form, event) {
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  say(form, "Working…");
  try {
    const answer = await fetch(addressOf(form), { method: "POST", body: new FormData(form) });
    if (answer.redirected) return location.assign(answer.url);
    if (answer.ok) return await save(form, answer);
    if (answer.status === 401) return askToSignIn(form);
    const page = parse(await answer.text());
    const refused = page.getElementById(form.getAttribute("id"));
    if (!refused) return say(form, page.querySelector("[role=alert], h1").textContent, "bad");
    const { files } = form.elements.file;
    form.replaceChildren(...refused.childNodes);
    form.elements.file.files = files;
    form.querySelector("[autofocus]")?.focus();
  } catch {
    say(form, "The file could not be sent. If it has changed, choose it again.", "bad");
  } finally {
    form.ariaBusy = null;
  }
}

async function save(form, answer) {
  const download = decodeURIComponent(answer.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await answer.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
  all("[role=alert]", form).forEach((fault) => fault.remove());
  all("[aria-invalid]", form).forEach((field) => field.removeAttribute("aria-invalid"));
  const warnings = JSON.parse(answer.headers.get("X-Warning-Messages"));
  say(form, [`Saved as ${download}.`, ...warnings].join("\n"), warnings.length ? "warn" : "");
}

// Fills in a part of the page that is slow to make. A form that the reader has begun to use stays.
async function loadLater(section) {
  const status = section.querySelector("[role=status]");
  status.textContent = "Reading the log…";
  const answer = await fetch(section.dataset.later).catch(() => null);
  if (answer?.status === 401) return location.reload();
  const loaded = answer && parse(await answer.text()).getElementById(section.id);
  status.textContent = loaded ? "" : "The log could not be read. Try again.";
  if (!loaded) return;
  const [form, ...results] = loaded.children;
  [...section.children].slice(1).forEach((old) => old.remove());
  section.append(...results);
  if (!section.contains(document.activeElement)) section.firstElementChild.replaceWith(form);
}

// Redraws a plot in its place, so that the rest of the page stays as it is.
function draw(form, event) {
  event?.preventDefault();
  const address = `${addressOf(form)}?${new URLSearchParams(new FormData(form))}`;
  const figure = form.closest("figure");
  figure.querySelector("img").src = address;
  all("a", figure).forEach((link) => (link.href = `${address}&format=${link.dataset.format ?? "svg"}`));
}

function showProgress(form, job) {
  const badge = document.getElementById("status");
  badge.textContent = job.status;
  badge.className = `tag ${job.status}`;
  let text = job.status === "queued" ? "Waiting for a worker" : "Working";
  if (job.progress) {
    const { done, total, seconds_left: left } = job.progress;
    Object.assign(form.querySelector("progress"), { max: total, value: done });
    text = `${done.toLocaleString("en")} of ${total.toLocaleString("en")} fits${left ? `, about ${Math.ceil(left)} s left` : ""}`;
  }
  form.querySelector("[role=status]").textContent = text;
}

async function followJob(form) {
  for (;;) {
    const answer = await fetch(form.dataset.job, { headers: { Prefer: "wait=1" } }).catch(() => null);
    if (!answer || answer.status >= 500) {
      form.querySelector("[role=status]").textContent = "The service is not answering. Trying again.";
      await pause(2000);
      continue;
    }
    const job = await answer.json();
    if (!["queued", "running"].includes(job.status)) return location.reload();
    showProgress(form, job);
    await pause(100); // a busy service answers without waiting
  }
}

on("click", "[data-copy]", copyCommand);
on("change", "[data-most-bytes]", checkSize);
on("input", "form[data-preview]", preview);
on("input", "form[data-in-address]", keepInAddress);
on("submit", "form[enctype]", sendWithFile);
on("submit", "[data-draw]", draw);
all("[data-copy]").forEach((button) => (button.hidden = !navigator.clipboard)); // absent over plain HTTP
all(".drop").forEach(acceptDrops);
all("[data-job]").forEach(followJob);
all("[data-later]").forEach(loadLater);
all("form[data-preview]").forEach(showApplicable);
// After Back, the browser puts what was typed into the fields again, and commands and plots must follow.
addEventListener("pageshow", async (event) => {
  if (!event.persisted && performance.getEntriesByType("navigation")[0]?.type === "navigate") return;
  await pause(0);
  if (document.getElementById("answer")) document.getElementById("trial").reset(); // to the row that was answered
  all("[data-draw]").forEach((form) => draw(form));
  all("form[data-preview]").forEach(preview);
});
