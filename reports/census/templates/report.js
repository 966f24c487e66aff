"use strict";
const table = document.getElementById("assets");
const [filter, show, play, count] = ["filter", "show", "play", "count"].map((id) => document.getElementById(id));
const headings = [...table.tHead.rows[0].cells];
const assets = [...table.tBodies];
const collator = new Intl.Collator(undefined, { numeric: true });

const CHOICES = {
  all: () => true,
  findings: (asset) => asset.dataset.errors > 0 || asset.dataset.warnings > 0,
  errors: (asset) => asset.dataset.errors > 0,
  over: (asset) => asset.querySelector(".bar.over") !== null,
};

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const asset of assets) {
    const terms = asset.dataset.terms.toLowerCase();
    asset.hidden = !(CHOICES[show.value](asset) && words.every((word) => terms.includes(word)));
  }
  count.value = `${assets.filter((asset) => !asset.hidden).length} of ${assets.length} files`;
}

// A first click puts names in order and the largest figures first; the next reverses that.
function sortBy(column) {
  const before = headings[column].getAttribute("aria-sort");
  const ascending = before ? before === "descending" : column === 0;
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[column].setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const value = (asset) => asset.rows[0].cells[column].dataset.value;
  const compare = column === 0 ? collator.compare : (a, b) => a - b;
  assets.sort((a, b) => compare(value(a), value(b)) * (ascending ? 1 : -1));
  for (const asset of assets) table.insertBefore(asset, table.tFoot);
}

// The page holds each picture once, so the panel takes a copy of the row's when it first opens.
function toggle(asset) {
  const [row, more] = asset.rows;
  more.hidden = !more.hidden;
  row.querySelector("button").setAttribute("aria-expanded", !more.hidden);
  const figure = more.querySelector("figure");
  const picture = row.querySelector(".moving") ?? row.querySelector(".still");
  if (picture && !figure.querySelector("img")) figure.prepend(picture.cloneNode());
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(column)));
for (const asset of assets) asset.rows[0].addEventListener("click", () => toggle(asset));
filter.addEventListener("input", applyFilter);
show.addEventListener("change", applyFilter);
play.addEventListener("change", () => table.classList.toggle("playing", play.checked));
sortBy(Number(table.dataset.sort));
applyFilter();
