// Conveniences only: every page works without this file.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

function offerCopy(button) {
  button.hidden = !navigator.clipboard; // absent over plain HTTP, except on localhost
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.closest(".command").querySelector("code").textContent);
    button.textContent = "Copied";
    await pause(1500);
    button.textContent = "Copy";
  });
}

function acceptDrops(zone) {
  const input = zone.querySelector("input");
  input.addEventListener("change", () => {
    const isTooLarge = input.files[0]?.size > Number(input.dataset.mostBytes);
    input.setCustomValidity(isTooLarge ? "This file is over the size limit." : "");
    input.reportValidity();
  });
  // On the whole page, or a near miss would make the browser open the file.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change"));
    input.form.requestSubmit();
  });
}

// A parameter that does not apply is hidden, and so not sent.
function showApplicable(form) {
  for (const group of all("[data-requires]", form)) {
    group.hidden = Object.entries(JSON.parse(group.dataset.requires)).some(([name, allowed]) => {
      const other = form.elements[`params.${name}`];
      return !allowed.map(String).includes(other.value || other.dataset.default);
    });
    group.querySelector("input, select").disabled = group.hidden;
  }
}

// The server writes the command: the form's own page, asked for with its fields, holds it.
function keepCommandCurrent(form) {
  let latest;
  showApplicable(form);
  form.addEventListener("change", async () => {
    showApplicable(form);
    const address = (latest = `${form.getAttribute("action")}?${new URLSearchParams(new FormData(form))}`);
    const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
    const command = page.querySelector(".command code");
    if (command && address === latest) document.querySelector(".command code").textContent = command.textContent;
  });
}

function showProgress(form, job) {
  const badge = document.getElementById("status");
  badge.textContent = job.status;
  badge.className = `tag ${job.status}`;
  let text = job.status === "queued" ? "Waiting for a worker" : "Working";
  if (job.progress) {
    const { done, total, seconds_left: left } = job.progress;
    Object.assign(form.querySelector("progress"), { max: total, value: done });
    text = `${done} of ${total} fits${left ? `, about ${Math.ceil(left)} s left` : ""}`;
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

all("[data-copy]").forEach(offerCopy);
all(".drop").forEach(acceptDrops);
all("[data-live-command]").forEach(keepCommandCurrent);
all("[data-job]").forEach(followJob);
