// The matrix by pointer and keyboard. One listener serves all its cells, however many there are.
(() => {
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-opens]");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    htmx.ajax("GET", link.href, { source: link, target: `#${link.dataset.opens}` });
  });

  const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  document.addEventListener("keydown", (event) => {
    const matrix = event.target.closest?.(".matrix");
    if (!matrix || !STEPS[event.key]) return;
    const here = event.target.closest("td");
    const [down, across] = STEPS[event.key];
    const row = here && here.closest("table").rows[here.parentElement.rowIndex + down];
    const next = (here ? row?.cells[here.cellIndex + across] : matrix)?.querySelector(".cell");
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
})();
