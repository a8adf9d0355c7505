// What practice and graded quizzes share: the questions' controls, the variant on show, and drafts.
const STATUS_WORDS = {
  correct: "✓ Correct",
  partial: "◐ Partly right",
  wrong: "✗ Wrong",
  blank: "Not answered",
  unreadable: "! Unreadable",
  needs_review: "Awaiting staff",
  stored: "Stored",
};

// Strings among the children become text, never markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const para = (...children) => make("p", {}, ...children);
const bold = (text) => make("b", {}, text);
const card = (tone, ...children) => make("div", { className: `card ${tone}` }, ...children);
const copyOf = (element) => [...element.cloneNode(true).childNodes];
const forVariant = ({ each, pick }, index) => each[pick?.[index] ?? 0];
const best = (marks) => marks.reduce((most, mark) => (mark.credit > most.credit ? mark : most));
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// Storage may be forbidden or full. The quiz then works all the same, and forgets.
function remembered(area, ...name) {
  const key = `grader:${JSON.stringify(name)}`;
  const attempt = (action) => {
    try {
      return action(window[area]);
    } catch {
      return null;
    }
  };
  return {
    get: () => attempt((storage) => JSON.parse(storage.getItem(key))),
    set: (value) => attempt((storage) => (value ? storage.setItem(key, JSON.stringify(value)) : storage.removeItem(key))),
  };
}

class Question {
  constructor(element, facts, index) {
    Object.assign(this, { element, facts, index, id: facts.id, type: TYPES[facts.type] });
    this.controls = [...element.querySelectorAll("input, textarea")];
    this.kind = this.controls[0].closest("td") ? "grid" : this.controls[0].type;
    this.hasOptions = ["radio", "checkbox"].includes(this.kind);
    if (this.hasOptions) facts.options = this.controls.map((control) => control.value);
  }

  // As a sheet holds it: a text, the ticked options' texts, or rows of texts.
  get answer() {
    const values = this.controls.filter((each) => !this.hasOptions || each.checked).map((each) => each.value);
    if (this.kind !== "grid") return this.kind === "checkbox" ? values : (values[0] ?? "");
    const width = this.facts.columns.length || 1;
    return Array.from({ length: values.length / width }, (_, row) => values.slice(row * width, (row + 1) * width));
  }

  // `readAs` is the server's reading of an answer that may not have come from this form.
  fill(answer, readAs = "") {
    let texts = [answer ?? ""].flat(2);
    if (this.hasOptions && !texts.every((text) => this.facts.options.includes(text))) {
      texts = this.kind === "radio" ? [readAs] : readAs.split("; ");
    } else if (this.kind === "grid" && texts.length !== this.controls.length && readAs) {
      texts = readAs.replaceAll("(blank)", "").split(/[,;] /);
    }
    this.controls.forEach((control, place) => {
      if (this.hasOptions) control.checked = texts.includes(control.value);
      else control.value = texts[place] ?? "";
    });
  }

  // { blank }, { problem } or { value, shown }.
  read() {
    const answer = this.answer;
    if (![answer].flat(2).some(visible)) return { blank: true };
    try {
      return this.type.read(answer, this.facts);
    } catch (error) {
      if (error instanceof Unreadable) return { problem: error.message };
      throw error;
    }
  }

  wording(place) {
    return copyOf(this.controls[place].nextElementSibling);
  }
}

class Quiz {
  constructor(root) {
    this.root = root;
    this.data = JSON.parse(root.querySelector(".quiz + script").textContent);
    this.questions = [...root.querySelectorAll("[data-question]")].map(
      (element, index) => new Question(element, this.data.questions[index], index),
    );
    this.parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((each) => [each.dataset.part, each]));
    this.variant = 0;
    this.parts.closing.hidden = false;
  }

  get answers() {
    return Object.fromEntries(this.questions.map((question) => [question.id, question.answer]));
  }

  fill(answers) {
    const given = new Map(Object.entries(answers ?? {}));
    for (const question of this.questions) question.fill(given.get(question.id));
  }

  showVariant(index) {
    this.variant = index;
    const values = this.data.variants[index][1];
    const escaped = (text) => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
    for (const element of this.root.querySelectorAll("[data-slot]")) {
      const slot = this.data.slots[element.dataset.slot];
      element.innerHTML = slot.each
        ? forVariant(slot, index)
        : slot.replace(/\{\{(\w+)\}\}/g, (all, name) => escaped(values[name] ?? all));
    }
  }

  showWhose(...facts) {
    const values = Object.entries(this.data.variants[this.variant][1]).map((pair) => pair.join(" = "));
    this.parts.whose.textContent = ["", ...[...facts, values.join(", ")].filter(Boolean)].join(" · ");
  }

  // The outcome takes the focus, so that a screen reader reads it.
  tell(...children) {
    this.parts.outcome.replaceChildren(...children);
    if (!children.length) return;
    this.parts.outcome.focus({ preventScroll: true });
    // Its start, and not under a site's fixed header.
    children[0].scrollIntoView({ block: "center" });
  }

  // In the page, since a sandboxed iframe may not open a dialog.
  ask(message, yes, action, opener) {
    const button = (className, label, then) => make("button", { className, onclick: () => {
      this.tell();
      opener.focus();
      then?.();
    } }, label);
    const buttons = make("div", { className: "row" }, button("primary", yes, action), button("", "Go back"));
    this.tell(card("caution", message, buttons));
  }
}
