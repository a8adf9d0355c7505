// A student's notebook on the form. The server reads it, and the student confirms its answers by submitting them.
class NotebookBox {
  constructor(quiz) {
    const { parts } = quiz;
    const input = parts.notebook.querySelector("input");
    Object.assign(this, { quiz, parts, notes: new Map() });
    parts.notebook.hidden = false;
    parts["notebook-choose"].onclick = () => input.click();
    parts["notebook-remove"].onclick = () => {
      this.reading = null;
      this.use(null);
      parts["notebook-choose"].focus();
    };
    input.onchange = () => {
      this.take([...input.files]);
      // So that the same file can be chosen again, once it is mended.
      input.value = "";
    };
    // Anywhere on the form, since a browser would leave the page to show a file that missed the box.
    for (const type of ["dragover", "dragleave", "drop"]) {
      parts.paper.addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        parts.notebook.classList.toggle("over", type === "dragover");
        if (type !== "drop") return;
        parts.notebook.scrollIntoView({ block: "nearest" });
        this.take([...event.dataTransfer.files]);
      });
    }
  }

  // `stored` is the notebook of the last submission: null if it had none, and undefined if that is not known.
  open(draft, stored) {
    const storedId = stored?.id ?? "";
    const isCurrent = draft && (stored === undefined || draft.handedIn === storedId);
    // `chosen` is the server's reading of the file. `filled` has the answers that it put in the form unasked.
    this.state = isCurrent ? draft : { chosen: stored ?? null, handedIn: storedId, filled: {} };
    this.reading = null;
    this.show();
  }

  get hasChanged() {
    return (this.state.chosen?.id ?? "") !== this.state.handedIn;
  }

  // An empty id takes the stored notebook away.
  get toSend() {
    return this.state.chosen?.id ?? (this.state.handedIn ? "" : undefined);
  }

  submitted(stored) {
    Object.assign(this.state, { handedIn: stored?.id ?? "", filled: {} });
    this.state.chosen ??= stored;
    this.show();
  }

  async take(files) {
    const [file] = files;
    if (!file) return;
    const reading = (this.reading = { name: file.name });
    this.show();
    let reply, problem;
    try {
      if (files.length > 1) throw new Refusal(`It is one of ${files.length} files. Choose one.`);
      const most = Number(this.parts.notebook.dataset.mostBytes);
      if (file.size > most) throw new Refusal(`It is over the limit of ${most / 1e6} MB. Clear its largest outputs.`);
      const url = new URL(this.quiz.submitUrl, location.href);
      url.pathname = url.pathname.replace(/\/?$/, "/notebook");
      url.searchParams.set("name", file.name);
      reply = await request(url, file);
    } catch (error) {
      problem = error instanceof Refusal ? error.message : "It did not reach the server. Try again.";
    }
    // Meanwhile the student may have chosen another file, or entered another link.
    if (this.reading !== reading) return;
    this.reading = null;
    if (reply) return this.use(reply);
    this.show(card("wrong", para(bold(`✗ ${file.name} was not used.`), " ", problem), para("You can still submit your answers.")));
  }

  use(chosen) {
    const { quiz, state } = this;
    const earlier = new Map(Object.entries(state.filled));
    Object.assign(state, { chosen, filled: {} });
    for (const question of chosen ? quiz.questions : []) {
      // What another notebook filled in, and the student left alone, goes with that notebook.
      if (alike(earlier.get(question.id), question.answer)) question.fill();
      // Once answers are handed in, changing any would use an attempt, so that is left to the student.
      if (!quiz.handedIn && !quiz.sending && question.read().blank && this.offer(question)) {
        question.fill(this.offer(question));
        state.filled[question.id] = question.answer;
      }
    }
    this.update();
  }

  update() {
    const { quiz } = this;
    for (const question of quiz.questions) quiz.echo(question);
    quiz.save();
    quiz.changed();
    this.show();
  }

  found(question) {
    const found = this.state.chosen?.found ?? {};
    return Object.hasOwn(found, question.id) ? found[question.id] : null;
  }

  // The notebook's answer as the form would hold it, if it is sure enough to have one.
  offer(question) {
    const found = this.found(question);
    if (!found?.answer) return null;
    const copy = new Question(question.element.cloneNode(true), question.facts, question.index);
    copy.fill(found.answer, found.read_as);
    return copy.read().blank ? null : copy.answer;
  }

  // Under a question: where its answer came from, the candidates, or the notebook's other answer.
  annotate(question) {
    const [found, offer] = [this.found(question), this.offer(question)];
    let note;
    if (offer && alike(offer, question.answer)) {
      const isGuess = found.certainty !== "stated";
      note = make("p", { className: "found stored" }, found.note, isGuess && " Check that it is the value you mean.");
    } else if (offer) {
      const button = make("button", { className: "link", onclick: () => {
        question.fill(offer);
        question.controls[0].focus();
        this.update();
      } }, "Use it");
      button.setAttribute("aria-label", `Use it for question ${question.index + 1}`);
      note = make("p", { className: "found caution" }, "Your notebook gives ", bold(found.read_as || `${found.answer}`), `. ${found.note} `, button);
    } else if (found) {
      note = make("p", { className: "found caution" }, found.note);
    }
    this.notes.get(question)?.remove();
    this.notes.set(question, note);
    if (note) question.element.append(note);
  }

  summary() {
    const { quiz, state } = this;
    if (!state.chosen.found) return [];
    if (!Object.keys(state.chosen.found).length) return [para("No answer was found in it. Type your answers below.")];
    const offered = quiz.questions.filter((question) => this.offer(question));
    const differing = offered.filter((question) => !alike(this.offer(question), question.answer));
    const unsure = quiz.questions.filter((question) => (question.facts.points || this.found(question)) && !offered.includes(question));
    const filled = Object.keys(state.filled).length;
    const links = (questions) => questions.flatMap((question, place) => [
      place ? ", " : questions.length > 1 ? "questions " : "question ",
      make("button", { className: "link", onclick: () => question.controls[0].focus() }, `${question.index + 1}`),
    ]);
    return [
      filled > 0 && para(`It filled in ${counted(filled, "answer")}. Check each before you submit.`),
      differing.length > 0 && para("It differs from the form in ", links(differing), ". The form was left as it is."),
      unsure.length > 0 && para("It does not clearly answer ", links(unsure), "."),
    ].filter(Boolean);
  }

  // `problem` says why the last file was not used. One that was chosen before it stays.
  show(problem) {
    const { parts, quiz, reading } = this;
    const { chosen, handedIn } = this.state;
    const standing = chosen?.id === handedIn ? " is handed in." : " is not handed in until you submit.";
    const cards = [
      problem,
      reading && card("", para(`Reading ${reading.name}…`)),
      !reading && chosen && card("stored",
        para(bold(chosen.name), standing, quiz.handedIn && this.hasChanged && " With the same answers, that uses no attempt."),
        this.summary(),
        chosen.remarks.map((remark) => make("p", { className: "problem" }, remark))),
    ];
    parts["notebook-status"].replaceChildren(...cards.filter(Boolean));
    parts["notebook-choose"].textContent = chosen ? "Choose another" : "Choose a file";
    parts["notebook-remove"].hidden = !chosen;
    for (const question of quiz.questions) this.annotate(question);
  }
}
