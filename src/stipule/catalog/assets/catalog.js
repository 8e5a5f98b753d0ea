"use strict";

const box = document.querySelector("input[name=q]");
const rows = [...document.querySelectorAll("tr[data-search]")];

// Letter case and accents do not count.
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const texts = rows.map((row) => fold(row.dataset.search));

function filter() {
  const words = fold(box.value).split(/\s+/);
  let found = 0;
  rows.forEach((row, index) => {
    row.hidden = !words.every((word) => texts[index].includes(word));
    found += !row.hidden;
  });
  const status = found ? `${found} of ${rows.length} contracts` : "No contract matches.";
  document.getElementById("found").textContent = box.value.trim() ? status : "";
}

if (rows.length) {
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  box.addEventListener("input", filter);
  window.addEventListener("pageshow", filter);
  filter();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== box) {
    event.preventDefault();
    box.focus();
  }
});
