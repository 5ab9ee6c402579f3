// Every page works without this file. It keeps a page current, and keeps what was typed.
(() => {
  const zone = encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone);
  document.cookie = `tracker_zone=${zone}; path=/; max-age=31536000; samesite=lax`;
  document.documentElement.classList.add("scripted");

  const on = (name, handler) => document.addEventListener(name, handler);
  const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
  const isPoll = (event) => event.detail.requestConfig?.elt.id === "poll";
  const IN_USE = "form[data-typed]";

  // An update passes over forms in use, opened slots and unfolded sections.
  // Each slot needs an id, or the morph may not recognise it.
  let polling = false;
  on("input", (event) => event.target.form?.setAttribute("data-typed", ""));

  // An outcome typed for one explanation is offered for the next.
  on("focusin", ({ target }) => {
    if (!target.list) return;
    const typed = [...target.form.querySelectorAll("input[list]")].flatMap((each) => each.value.split(";"));
    const names = new Set([...target.list.options].map((each) => each.value).concat(typed.map((each) => each.trim())));
    target.list.replaceChildren(...[...names].filter(Boolean).map((name) => new Option(name)));
  });

  // The statement may be out of view of the buttons that give a forecast on it.
  function tellIfReworded(node, next) {
    const isSameForm = node.matches("[name=wording]") && node.id === next.id;
    if (!isSameForm || node.value === next.value || document.getElementById("trouble").textContent) return;
    document.getElementById("trouble").textContent = `Before you forecast: the statement now reads “${next.value}”.`;
  }
  Object.assign(Idiomorph.defaults.callbacks, {
    beforeNodeMorphed(node, next) {
      if (!isElement(node)) return true;
      if (polling) tellIfReworded(node, next);
      return !(
        node.matches(IN_USE) ||
        node.matches("form-slot:not(:empty), [data-fetched]") ||
        (polling && node.id === "notices")
      );
    },
    beforeNodeRemoved: (node) =>
      !isElement(node) || !(node.matches(IN_USE) || node.querySelector(IN_USE)),
    beforeAttributeUpdated: (name, node, change) =>
      !(name === "open" && change === "remove") && !(name === "class" && node.id === "poll"),
  });

  on("htmx:confirm", (event) => {
    const { elt, verb } = event.detail;
    const repeated = verb === "post" && elt.classList.contains("htmx-request");
    if (repeated || (elt.id === "poll" && document.hidden)) event.preventDefault();
  });

  // The first click of a double click can remove its row, and bring the next under the pointer.
  let pressed = { at: -Infinity };
  // Whoever has typed since means their next click, wherever it lands.
  on("input", () => (pressed = { at: -Infinity }));
  on("click", (event) => {
    const form = event.detail && event.target.closest("form[hx-post] button")?.form;
    if (!form) return;
    const now = { at: event.timeStamp, x: event.x, y: event.y, row: form.closest("li[id]")?.id };
    const isQuick = event.detail > 1 || now.at - pressed.at < 1500;
    if (isQuick && Math.hypot(now.x - pressed.x, now.y - pressed.y) < 6 && now.row !== pressed.row) event.preventDefault();
    else pressed = now;
  });

  on("htmx:configRequest", (event) => {
    // Signing in again in another tab changes the token that this page was drawn with.
    const token = document.cookie.match(/(?:^|; )tracker_csrf=(\w+)/)?.[1];
    if (token && event.detail.verb === "post") event.detail.parameters.csrfmiddlewaretoken = token;
  });

  on("htmx:beforeSwap", (event) => {
    polling = isPoll(event);
    if (event.detail.xhr.getResponseHeader("HX-Retarget")) {
      // The form again, with what was typed and why it was refused.
      event.detail.shouldSwap = true;
      event.detail.isError = false;
    }
  });

  on("htmx:afterSettle", ({ target }) => {
    if (target.id !== "page") return;
    document.body.dispatchEvent(new Event("page-updated"));
    fadeConfirmations();
  });

  function report(event, message) {
    const { elt, verb } = event.detail.requestConfig;
    const beside = verb === "post" && elt.querySelector(".form-problem");
    if (beside) {
      elt.setAttribute("data-typed", "");
      beside.textContent = message;
    } else {
      document.getElementById("trouble").textContent = isPoll(event)
        ? `This page has stopped updating. ${message}`
        : message;
    }
  }
  const UNREACHABLE = "The server can’t be reached. What you typed is still here: try again shortly.";
  // A browser won't send a file that was saved again after it was chosen, and doesn't say why.
  const UNSENT = "The file was not sent. If you have changed it, choose it again. Otherwise try again shortly.";
  on("htmx:sendError", (event) => {
    const inputs = event.detail.requestConfig.elt.querySelectorAll("input[type=file]");
    const isUpload = event.detail.requestConfig.verb === "post" && [...inputs].some((input) => input.files.length);
    report(event, isUpload ? UNSENT : UNREACHABLE);
  });
  on("htmx:responseError", (event) => {
    const { xhr } = event.detail;
    const isOurs = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
    report(event, isOurs ? xhr.responseText : UNREACHABLE);
  });
  on("htmx:afterRequest", (event) => {
    const trouble = document.getElementById("trouble");
    const wasPolling = trouble.textContent.startsWith("This page has stopped");
    // The page's own requests must not take away a message before it is read.
    const { verb, triggeringEvent } = event.detail.requestConfig;
    const isReaders = verb === "post" || triggeringEvent?.isTrusted;
    if (event.detail.successful && (wasPolling || isReaders)) trouble.textContent = "";
  });

  function fadeConfirmations() {
    for (const notice of document.querySelectorAll(".notice:is(.success, .info)")) {
      setTimeout(() => notice.remove(), 5000);
    }
  }
  on("DOMContentLoaded", fadeConfirmations);

  // A large drawing opens with the hypothesis it is about in view.
  on("DOMContentLoaded", () => {
    const subject = document.querySelector("[data-scroll-to]");
    if (!subject) return;
    const canvas = subject.closest(".scrolls");
    const [box, frame] = [subject, canvas].map((each) => each.getBoundingClientRect());
    canvas.scrollBy(box.x - frame.x - (frame.width - box.width) / 2, box.y - frame.y - frame.height / 2);
  });

  // Pointing at a box in a drawing picks its own lines out from the rest.
  function trace({ target }) {
    const box = target.closest?.("[data-box]");
    for (const wire of document.querySelectorAll(".wire.traced")) wire.classList.remove("traced");
    const wires = box?.ownerSVGElement.querySelectorAll(`[data-ends~="${box.dataset.box}"]`);
    for (const wire of wires ?? []) wire.classList.add("traced");
  }
  on("mouseover", trace);
  on("focusin", trace);

  on("click", (event) => {
    const clicked = event.target.closest("[data-dismiss], [data-copy], [data-fill], [data-print]");
    for (const menu of document.querySelectorAll("details.menu[open]")) {
      if (!menu.querySelector("summary").contains(event.target)) menu.open = false;
    }
    if (!clicked) return;
    if (clicked.matches("[data-dismiss]")) {
      clicked.parentElement.remove();
    } else if (clicked.matches("[data-print]")) {
      print();
    } else if (clicked.matches("[data-fill]")) {
      const input = clicked.closest(".field").querySelector("input");
      input.value = clicked.dataset.fill;
      input.dispatchEvent(new Event("input", { bubbles: true }));
      input.focus();
    } else if (clicked.matches("[data-copy]")) {
      const source = clicked.previousElementSibling;
      // Selecting it leaves Ctrl+C to hand where the page has no clipboard, as on plain http.
      getSelection().selectAllChildren(source);
      navigator.clipboard?.writeText(source.textContent).then(() => (clicked.textContent = "Copied"));
    }
  });

  // Picking a name writes the mention where the cursor was.
  on("change", ({ target }) => {
    if (!target.matches("[data-mention]") || !target.value) return;
    const box = target.form.querySelector("textarea");
    const gap = /\S$/.test(box.value.slice(0, box.selectionStart)) ? " " : "";
    box.setRangeText(`${gap}@${target.value} `, box.selectionStart, box.selectionEnd, "end");
    target.value = "";
    box.focus();
  });

  // A preview speaks only for the file and the choices that it was made from.
  on("change", ({ target }) => {
    if (!target.form?.querySelector("[data-restarts]") || target.type === "text") return;
    const outdated = target.matches("[data-restarts]") ? "[data-previewed]" : "button[data-previewed]";
    for (const stale of target.form.querySelectorAll(`#preview, ${outdated}`)) stale.remove();
  });

  on("keydown", (event) => {
    const { form } = event.target;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && form) form.requestSubmit();
  });

  on("keydown", (event) => {
    const isTyping = event.target.closest?.("input, textarea, select");
    const box = event.key === "/" && !(isTyping || event.ctrlKey || event.metaKey) && document.querySelector("[data-search]");
    if (!box) return;
    event.preventDefault();
    box.focus();
    box.select();
  });

  // A form that posts in the ordinary way is sent once, however often its button is pressed.
  on("submit", (event) => {
    const form = event.target;
    if (form.method !== "post" || form.matches("[hx-post]")) return;
    if (form.dataset.sent) event.preventDefault();
    form.dataset.sent = "true";
    // The reader may stop the request, or come Back to this page.
    setTimeout(() => delete form.dataset.sent, 5000);
  });
})();
