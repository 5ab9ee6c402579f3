// Files go with their form: pasted, dropped or picked, they wait in its file input until it is sent.
(() => {
  const on = (name, handler) => document.addEventListener(name, handler);
  const inputOf = (element) => element.closest?.("form")?.querySelector("input[data-files]");
  // By the id of the form, which comes back without its files when it is refused or previewed.
  const waiting = new Map();
  const filesOf = (input) => waiting.get(input.form.id) ?? [];
  const IMAGE = /^image\/(png|jpeg|gif|webp)$/;

  function picture(file, width) {
    const canvas = Object.assign(document.createElement("canvas"), { width: 0, height: 0 });
    const image = IMAGE.test(file.type) ? createImageBitmap(file) : Promise.reject();
    image.then(
      (bitmap) => {
        const scale = Math.min(1, width / bitmap.width, width / bitmap.height);
        Object.assign(canvas, { width: bitmap.width * scale, height: bitmap.height * scale });
        canvas.getContext("2d").drawImage(bitmap, 0, 0, canvas.width, canvas.height);
      },
      () => canvas.remove(),
    );
    return canvas;
  }

  function row(file) {
    const item = document.createElement("li");
    const remove = Object.assign(document.createElement("button"), { type: "button", textContent: "×" });
    remove.className = "button small plain";
    remove.ariaLabel = `Leave out ${file.name}`;
    remove.dataset.leaveOut = file.name;
    item.append(picture(file, 48), file.name, remove);
    return item;
  }

  function hold(input, files) {
    waiting.set(input.form.id, files);
    const transfer = new DataTransfer();
    for (const file of files) transfer.items.add(file);
    input.files = transfer.files;
    input.form.querySelector(".waiting").replaceChildren(...files.map(row));
    for (const gap of input.form.querySelectorAll("[data-file]")) {
      const file = files.find((each) => each.name === gap.dataset.file);
      if (file) gap.replaceWith(picture(file, 600));
    }
  }

  function add(input, files) {
    const fitting = files.filter((file) => file.size <= input.dataset.files);
    const large = files.filter((file) => !fitting.includes(file)).map((file) => `“${file.name}”`);
    const most = `${input.dataset.files / 2 ** 20} MB`;
    input.form.querySelector(".form-problem").textContent = large.length
      ? `Left out, as larger than the ${most} that a file may be: ${large.join(", ")}.`
      : "";
    const kept = filesOf(input).filter((old) => !fitting.some((file) => file.name === old.name));
    hold(input, [...kept, ...fitting]);
    input.form.setAttribute("data-typed", "");
    return fitting;
  }

  const markdownFor = (file) => `![](${encodeURI(file.name).replace(/[()]/g, escape)})`;

  // An image is shown where the cursor was.
  function place(event, input, files) {
    event.preventDefault();
    const images = add(input, files).filter((file) => IMAGE.test(file.type));
    const box = event.target;
    if (!images.length || !box.matches("[data-markdown]")) return;
    const gap = /(^|\n)$/.test(box.value.slice(0, box.selectionStart)) ? "" : "\n";
    box.setRangeText(`${gap}${images.map(markdownFor).join("\n")}\n`, box.selectionStart, box.selectionEnd, "end");
  }

  // Every screenshot arrives as "image.png".
  function renamed(file) {
    if (!/^image\.\w+$/.test(file.name)) return file;
    const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 17);
    return new File([file], file.name.replace("image", `pasted-${stamp}`), { type: file.type });
  }

  on("paste", (event) => {
    const { files, types } = event.clipboardData;
    const input = inputOf(event.target);
    // Cells copied from a spreadsheet come with a picture of themselves.
    const isText = types.includes("text/plain") && types.includes("text/html");
    if (input && files.length && !isText) place(event, input, [...files].map(renamed));
  });
  on("dragover", (event) => {
    if (inputOf(event.target) && event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
  on("drop", (event) => {
    const input = inputOf(event.target);
    if (input && event.dataTransfer.files.length) place(event, input, [...event.dataTransfer.files]);
  });
  on("change", ({ target }) => target.matches("[data-files]") && add(target, [...target.files]));
  // Closing the picker without a choice empties the input.
  document.addEventListener("cancel", ({ target }) => target.matches("[data-files]") && hold(target, filesOf(target)), true);

  on("click", ({ target }) => {
    const input = target.matches("[data-leave-out]") && inputOf(target);
    if (!input) return;
    const gone = filesOf(input).find((file) => file.name === target.dataset.leaveOut);
    for (const box of input.form.querySelectorAll("[data-markdown]")) box.value = box.value.replace(`${markdownFor(gone)}\n`, "");
    hold(input, filesOf(input).filter((file) => file !== gone));
    input.focus();
  });

  on("reset", ({ target }) => inputOf(target) && hold(inputOf(target), []));
  on("htmx:afterSettle", () => {
    for (const [id, files] of waiting) {
      const input = document.querySelector(`#${id}[data-typed] [data-files]`);
      if (!input) waiting.delete(id);
      else if (input.files.length !== files.length) hold(input, files);
    }
  });
})();
