// The matrix by keyboard. One listener serves all its cells, however many there are.
(() => {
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

  // In a list of ratings, C, CC, N, I, II and NA pick that very rating, and Enter saves.
  const TYPING_PAUSE_MS = 1000;
  let last = {};
  document.addEventListener("keydown", (event) => {
    const list = event.target;
    if (!list.matches?.("select[data-rating]") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter") {
      event.preventDefault();
      return list.form.requestSubmit();
    }
    const letter = event.key.toUpperCase();
    const before = last.list === list && event.timeStamp - last.at < TYPING_PAUSE_MS ? last.code : "";
    const codes = [...list.options].map((option) => option.value);
    const code = [before + letter, letter].find((each) => codes.includes(each));
    if (!code) return;
    event.preventDefault();
    last = { list, code, at: event.timeStamp };
    list.value = code;
    list.dispatchEvent(new Event("input", { bubbles: true }));
  });
})();
