// Forms that open in place. A <form-slot> holds those that were opened there, newest first.
// Every listener is on the document, since an update may reuse an element for another job.
(() => {
  const on = (name, handler) => document.addEventListener(name, handler);
  const IN_USE = "form[data-typed]";
  const CONTROL = "textarea, select, input:not([type=hidden]), button:enabled";
  const isInUse = (opened) => opened.matches(IN_USE) || opened.querySelector(IN_USE);

  function slotOf(opener) {
    if (opener.dataset.opens) return document.getElementById(opener.dataset.opens);
    const follows = (slot) => opener.compareDocumentPosition(slot) & Node.DOCUMENT_POSITION_FOLLOWING;
    return [...document.querySelectorAll("form-slot")].find(follows);
  }

  function open(event, opener) {
    if (!opener || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const address = opener.dataset.address ?? opener.href ?? opener.action;
    htmx.ajax("GET", address, { source: opener, target: slotOf(opener), swap: "afterbegin" });
  }
  on("click", (event) => open(event, event.target.closest("a[data-opens]")));
  on("submit", (event) => open(event, event.target.closest("form[data-opens]")));

  // By the id of what was opened: a selector for its opener, which an update may have replaced.
  const openers = new Map();
  const selectorOf = (opener) =>
    opener.id ? `#${CSS.escape(opener.id)}` : `a[href="${CSS.escape(opener.getAttribute("href"))}"]`;

  function close(opened) {
    opened.remove();
    const opener = openers.has(opened.id) && document.querySelector(openers.get(opened.id));
    if (opener) (opener.querySelector("button") ?? opener).focus();
  }

  function focusOn(opened) {
    const first = "[aria-invalid], [role=alert]:not(:empty), [data-first]";
    (opened.querySelector(first) ?? opened.querySelector(CONTROL))?.focus();
  }

  function makeRoom(event) {
    const { target: slot, serverResponse, requestConfig } = event.detail;
    const { id } = new DOMParser().parseFromString(serverResponse, "text/html").body.firstElementChild;
    const twin = document.getElementById(id);
    openers.set(id, selectorOf(requestConfig.elt));
    if (twin && isInUse(twin)) {
      event.detail.shouldSwap = false;
      return focusOn(twin);
    }
    for (const opened of [...slot.children]) if (!isInUse(opened)) opened.remove();
  }

  let finished = null;
  on("htmx:beforeSwap", (event) => {
    const { xhr, target, requestConfig, shouldSwap } = event.detail;
    if (!shouldSwap || xhr.getResponseHeader("HX-Retarget")) return;
    if (requestConfig.verb === "post") {
      const form = requestConfig.elt;
      form.removeAttribute("data-typed");
      form.reset();
      for (const output of form.querySelectorAll("[data-fetched]")) output.replaceChildren();
      // Closed only after the swap: htmx finds the morph extension through the form.
      const isOpened = form.parentElement?.matches("form-slot");
      finished = { form, isOpened, region: form.closest("section[id], li[id]") };
    } else if (target.matches("form-slot")) {
      makeRoom(event);
    }
  });

  // Leaves focus where the next keystroke is wanted, and never on the bare page.
  function afterSubmit({ form, isOpened, region }) {
    if (isOpened) close(form);
    else if (form.isConnected) form.querySelector(CONTROL)?.focus({ preventScroll: true });
    if (document.activeElement !== document.body) return;
    const nearby = region?.isConnected ? region : document.getElementById("page");
    nearby.tabIndex = -1;
    nearby.focus({ preventScroll: true });
  }

  // An update can move an open form into a folded section, which also takes its focus away.
  let typingIn = null;
  on("htmx:beforeSwap", () => (typingIn = document.activeElement?.closest("form-slot") && document.activeElement));
  function keepInView() {
    for (const slot of document.querySelectorAll("details:not([open]) form-slot:not(:empty)")) {
      for (let fold = slot; (fold = fold.parentElement.closest("details")); ) fold.open = true;
    }
    if (typingIn?.isConnected && document.activeElement === document.body) typingIn.focus();
  }

  on("htmx:afterSettle", ({ target }) => {
    if (target.id === "page") {
      if (finished) afterSubmit(finished);
      finished = null;
      keepInView();
    } else if (target.matches("form-slot")) {
      focusOn(target.firstElementChild);
    } else if (target.matches("form[data-refused]")) {
      focusOn(target);
    }
  });

  on("click", (event) => {
    const opened = event.target.closest("[data-cancel]")?.closest("form-slot > *");
    if (!opened) return;
    event.preventDefault();
    close(opened);
  });

  on("keydown", (event) => {
    const opened = event.key === "Escape" && event.target.closest?.("form-slot > *");
    if (opened && !isInUse(opened)) close(opened);
  });

  // The browser asks before a link takes the reader away from text that isn't saved.
  on("htmx:beforeOnLoad", ({ detail }) => {
    if (detail.xhr.getResponseHeader("HX-Redirect")) detail.requestConfig.elt.removeAttribute("data-typed");
  });
  addEventListener("beforeunload", (event) => {
    const unsaved = (field) =>
      field.value.trim() && (field.value !== field.defaultValue || field.form.matches("[data-refused]"));
    const fields = document.querySelectorAll(`${IN_USE}[hx-post] :is(textarea, input[type=text])`);
    if ([...fields].some(unsaved)) event.preventDefault();
  });
})();
