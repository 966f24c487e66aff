"use strict";
const [table, tools, filter, show, play, count] = ["assets", "tools", "filter", "show", "play", "count"].map((id) =>
  document.getElementById(id),
);
const headings = [...table.tHead.rows[0].cells];
const assets = [...table.tBodies];
const collator = new Intl.Collator(undefined, { numeric: true });
const headingOf = (key) => headings.find((heading) => heading.dataset.key === key);

// The view is kept in the address's fragment, as in #show=over&q=knight&sort=triangles&reverse=1.
const DEFAULTS = { show: "all", q: "", sort: table.dataset.sort, reverse: "" };
let view = DEFAULTS;

function readView() {
  view = { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  if (!headingOf(view.sort)) view.sort = DEFAULTS.sort;
  if (![...show.options].some((option) => option.value === view.show)) view.show = DEFAULTS.show;
  show.value = view.show;
  filter.value = view.q;
  sortRows();
  filterRows();
  linkTiles();
}

function changeView(changes) {
  view = { ...view, ...changes };
  history.replaceState(null, "", fragmentOf(view));
  linkTiles();
}

// A tile changes what is listed, and keeps the order.
function linkTiles() {
  for (const tile of document.querySelectorAll("a.tile")) {
    tile.href = fragmentOf({ ...view, show: tile.dataset.show, q: "" });
  }
}

function fragmentOf(wanted) {
  const chosen = Object.keys(DEFAULTS).filter((key) => wanted[key] !== DEFAULTS[key]);
  return `#${new URLSearchParams(chosen.map((key) => [key, wanted[key]]))}`;
}

function filterRows() {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const asset of assets) {
    const terms = asset.dataset.terms.toLowerCase();
    const marks = ["all", ...asset.dataset.marks.split(" ")];
    asset.hidden = !(marks.includes(show.value) && words.every((word) => terms.includes(word)));
  }
  count.value = `${assets.filter((asset) => !asset.hidden).length} of ${assets.length} files`;
}

// Names go in order and figures from the largest, unless that is reversed. Equal figures go by name.
function sortRows() {
  const column = headingOf(view.sort).cellIndex;
  const ascending = (column === 0) !== Boolean(view.reverse);
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[column].setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const value = (asset, at) => asset.rows[0].cells[at].dataset.value;
  const byName = (a, b) => collator.compare(value(a, 0), value(b, 0));
  const compare = column === 0 ? byName : (a, b) => value(a, column) - value(b, column);
  assets.sort((a, b) => compare(a, b) * (ascending ? 1 : -1) || byName(a, b));
  for (const asset of assets) table.insertBefore(asset, table.tFoot);
}

function sortBy(key) {
  changeView({ sort: key, reverse: view.sort === key && !view.reverse ? "1" : "" });
  sortRows();
  scrollBy(0, Math.min(tools.getBoundingClientRect().top, 0));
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

for (const heading of headings) heading.addEventListener("click", () => sortBy(heading.dataset.key));
for (const asset of assets) asset.rows[0].addEventListener("click", () => toggle(asset));
// A browser takes what lies under the sticky heading to be in view.
table.addEventListener("focusin", ({ target }) => {
  const row = target.closest(".asset");
  const covered = row && headings[0].getBoundingClientRect().bottom - row.getBoundingClientRect().top;
  if (covered > 0 && target.matches(":focus-visible")) scrollBy(0, -Math.ceil(covered));
});
for (const control of [filter, show]) {
  control.addEventListener(control === show ? "change" : "input", () => {
    filterRows();
    changeView({ show: show.value, q: filter.value });
  });
}
play.addEventListener("change", () => table.classList.toggle("playing", play.checked));
addEventListener("hashchange", readView);
readView();
