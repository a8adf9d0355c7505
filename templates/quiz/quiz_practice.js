// A practice quiz: each answer is looked up in what Python exported.
const MOST_CAUSES = 3;
const statusOf = (credit) => (credit === 1 ? "correct" : credit ? "partial" : "wrong");
const pointsOf = (points) => Math.round(points * 100) / 100;

class PracticeQuiz extends Quiz {
  start() {
    const { bank, student, variants } = this.data;
    this.draft = remembered("localStorage", bank, student, "practice");
    this.credits = new Map();
    for (const question of this.questions) this.listen(question);
    const { clear, another } = this.parts;
    clear.onclick = () => this.ask(para("This clears all your answers."), "Clear them", () => this.begin(this.variant), clear);
    another?.addEventListener("click", () => this.begin((this.variant + 1) % variants.length));
    const draft = this.draft.get();
    const known = variants.findIndex(([name]) => name === draft?.variant);
    this.show(Math.max(known, 0), known < 0 ? {} : draft);
  }

  listen(question) {
    const button = question.element.querySelector(".check");
    const check = () => {
      this.check(question);
      this.update();
    };
    button.hidden = !question.type.mark;
    button.onclick = check;
    question.element.addEventListener("input", () => {
      this.forget(question);
      this.update();
    });
    question.element.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing && event.target.matches("input")) check();
    });
  }

  begin(variant) {
    this.tell();
    this.show(variant, {});
    this.update();
    const title = Object.assign(this.root.querySelector(".title"), { tabIndex: -1 });
    title.focus();
  }

  show(variant, { answers, checked = [] }) {
    const count = this.data.variants.length;
    for (const question of this.questions) {
      this.forget(question);
      question.element.querySelector("details").open = false;
    }
    this.showVariant(variant);
    this.showWhose(this.data.student, count > 1 && `Version ${variant + 1} of ${count}`);
    this.fill(answers);
    for (const question of this.questions) if (checked.includes(question.id) && question.type.mark) this.check(question);
    this.tally();
  }

  update() {
    const checked = [...this.credits.keys()].map((question) => question.id);
    this.draft.set({ variant: this.data.variants[this.variant][0], answers: this.answers, checked });
    this.tally();
  }

  tally() {
    const markable = this.questions.filter((question) => question.type.mark);
    const sum = (credit) => pointsOf(markable.reduce((total, each) => total + each.facts.points * credit(each), 0));
    const score = `${sum((question) => this.credits.get(question) ?? 0)} of ${counted(sum(() => 1), "point")}`;
    const own = this.questions.length - markable.length;
    const rest = ` · ${this.credits.size} of ${markable.length} checked${own ? ` · ${own} to judge yourself` : ""}`;
    const { tally } = this.parts;
    if (markable.length && tally.textContent !== score + rest) tally.replaceChildren(bold(score), rest);
  }

  forget(question) {
    this.credits.delete(question);
    question.element.querySelector(".verdict").replaceChildren();
    for (const sign of question.element.querySelectorAll(".sign")) sign.remove();
    for (const marked of question.element.querySelectorAll("[data-status]")) delete marked.dataset.status;
    for (const control of question.controls) control.removeAttribute("aria-invalid");
  }

  check(question) {
    this.forget(question);
    const say = (...content) => question.element.querySelector(".verdict").append(card(...content));
    const { blank, problem, value, shown } = question.read();
    if (blank) return say("", para("Give an answer first."));
    if (problem) {
      if (question.controls.length === 1) question.controls[0].setAttribute("aria-invalid", "true");
      return say("unreadable", para(bold(STATUS_WORDS.unreadable), " ", problem));
    }
    const key = forVariant(this.data.keys[question.index], this.variant);
    const { credit, parts, clues, note } = question.type.mark(value, key, question.facts);
    this.credits.set(question, credit);
    const { points } = question.facts;
    const asTyped = question.hasOptions || question.kind === "grid" || shown === question.answer;
    const details = [
      credit % 1 && points && `${pointsOf(credit * points)} of ${counted(points, "point")}.`,
      !asTyped && `Read as ${shown}.`,
      credit < 1 && (note || "Try again."),
    ];
    say(
      statusOf(credit),
      para(bold(STATUS_WORDS[statusOf(credit)]), " ", details.filter(Boolean).join(" ")),
      Object.entries(parts ?? {}).map(([place, each]) => this.markPart(question, place, statusOf(each))),
      credit < 1 ? this.causes(key.causes, Object.entries(clues)) : [],
    );
  }

  // Puts a sign beside an option or a cell, and gives back the feedback on it.
  markPart(question, place, status) {
    const [holder, words] = [question.controls[place].parentElement, STATUS_WORDS[status]];
    const sign = () => {
      const element = make("span", { className: `sign ${status}` }, words[0]);
      element.setAttribute("role", "img");
      element.setAttribute("aria-label", words.slice(2));
      return element;
    };
    holder.dataset.status = status;
    holder.append(sign());
    const feedback = question.element.querySelector(`[data-feedback="${place}"]`);
    const which = question.kind === "checkbox" && para(sign(), " ", make("b", {}, question.wording(place)));
    return feedback && make("div", { className: "remark" }, which, copyOf(feedback));
  }

  // One answer rarely singles a cause out, so these are things to check and never a diagnosis.
  causes(causes, clues) {
    const gives = (part, clue) => (part?.bounds ? holds(part.bounds, clue) : part?.labels.includes(clue));
    const found = causes.filter(({ parts }) => clues.length && clues.every(([place, clue]) => gives(parts[place], clue)));
    const items = found.slice(0, MOST_CAUSES).map(({ id }) => {
      const text = [...this.root.querySelectorAll("[data-mistake]")].find((each) => each.dataset.mistake === id);
      return make("li", {}, copyOf(text));
    });
    const lead = `${items.length > 1 ? "Each of these" : "This"} can lead to your answer. See whether it applies to your work.`;
    return items.length ? [make("p", { className: "lead" }, bold("Worth checking."), " ", lead), make("ul", {}, items)] : [];
  }
}
