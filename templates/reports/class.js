// Rows past the first few wait in a <template>, where the browser neither styles nor lays them out.
const body = document.querySelector("#students tbody");
const rows = [...body.rows, ...document.querySelector("#other-students").content.children];
const [search, more, count] = ["#search", "#more", "#count"].map((id) => document.querySelector(id));
const page = Math.max(body.rows.length, 1);
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
let texts;

function show(limit) {
  const words = plain(search.value).split(/\s+/).filter(Boolean);
  if (words.length) texts ??= rows.map((row) => plain([row.title, ...[...row.cells].map((cell) => cell.textContent)].join(" ")));
  const found = rows.filter((_, index) => words.every((word) => texts[index].includes(word)));
  body.replaceChildren(...found.slice(0, limit));
  count.textContent = `Showing ${body.rows.length.toLocaleString()} of ${found.length.toLocaleString()}.`;
  more.hidden = body.rows.length === found.length;
}

search.addEventListener("input", () => show(page));
more.addEventListener("click", () => show(body.rows.length + page));
show(page);
