// A graded quiz: it reads answers, and downloads or submits them. It has nothing to mark them with.
const PATIENCE = 30_000;
const UPLOAD_PATIENCE = 600_000;
const TYPING_PAUSE = 600;

// What the server said, as against a failure to reach it.
class Refusal extends Error {}

// `body` is a file, or data to send as JSON.
async function request(url, body) {
  const isFile = body instanceof Blob;
  const response = await fetch(url, {
    method: body ? "POST" : "GET",
    headers: { Accept: "application/json", ...(body && { "Content-Type": isFile ? "application/octet-stream" : "application/json" }) },
    body: isFile ? body : body && JSON.stringify(body),
    // A personal link also serves a page, which a cache might hand back instead.
    cache: "no-store",
    signal: AbortSignal.timeout?.(isFile ? UPLOAD_PATIENCE : PATIENCE),
  });
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  if (typeof reply?.detail === "string") throw new Refusal(reply.detail);
  throw new Error(response.status);
}

function isUnder(link, server) {
  try {
    const [url, base] = [new URL(link), new URL(server)];
    return url.origin === base.origin && url.pathname.startsWith(base.pathname.replace(/\/?$/, "/"));
  } catch {
    return false;
  }
}

const alike = (a, b) =>
  a && b && typeof a === "object" && typeof b === "object"
    ? Object.keys(a).length === Object.keys(b).length && Object.keys(a).every((name) => alike(a[name], b[name]))
    : a === b;

class GradedQuiz extends Quiz {
  start(server) {
    const { parts, data } = this;
    this.submitUrl = "submit" in data && (data.submit || location.href);
    this.server = this.submitUrl ? "" : server || data.server;
    parts["no-script"].remove();
    parts.download.onclick = () => this.download();
    parts.submit.onclick = () => this.review();
    parts.clear.onclick = () => this.ask(para("This clears all your answers from this page."), "Clear them", () => this.clear(), parts.clear);
    for (const question of this.questions) this.listen(question);
    if (this.server || this.submitUrl) {
      parts.submit.hidden = false;
      parts.download.className = "";
      parts.download.textContent = "Save a copy";
      parts.promise.textContent = "Nothing is marked or handed in until you submit and get a receipt.";
      // A course's own template may have no place for a notebook.
      if (parts.notebook) this.notebook = new NotebookBox(this);
    }
    if (this.server) this.askForLink();
    else if (data.student) this.open(data.student, 0);
    else this.askForId();
  }

  listen(question) {
    let timer;
    question.element.addEventListener("input", () => {
      this.save();
      this.changed();
      this.notebook?.annotate(question);
      clearTimeout(timer);
      // After a pause rather than on leaving the field, when it would move a button from under the pointer.
      timer = setTimeout(() => this.echo(question), TYPING_PAUSE);
    });
  }

  // Shows the identity field. With `enter`, the questions wait until it has accepted what was typed.
  identify(memory, enter) {
    const { identity, paper } = this.parts;
    const [field, problem] = [identity.querySelector("input"), identity.querySelector(".problem")];
    const attempt = async (event) => {
      const text = field.value;
      problem.textContent = "";
      try {
        await enter(text, () => text === field.value);
        memory.set(text);
        if (event) Object.assign(paper, { tabIndex: -1 }).focus();
      } catch (error) {
        problem.textContent = error instanceof Refusal ? error.message : "The server could not be reached. Try again.";
      }
    };
    field.value = memory.get() ?? "";
    identity.hidden = false;
    this.parts.continue.hidden = !enter;
    paper.hidden = Boolean(enter);
    field.oninput = () => {
      problem.textContent = "";
      memory.set(enter ? "" : field.value);
      if (!enter) return;
      paper.hidden = true;
      this.parts.whose.textContent = "";
      this.parts.notes.hidden ||= Boolean(this.server);
    };
    if (!enter) return;
    this.parts.continue.onclick = attempt;
    field.onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing) attempt(event);
    };
    if (field.value) attempt();
  }

  askForId() {
    const { bank, variants } = this.data;
    const memory = remembered("localStorage", bank);
    if (variants.length === 1) {
      this.identify(memory);
      return this.open("", 0);
    }
    this.identify(memory, (text) => {
      const student = visible(text);
      if (!student) throw new Refusal("Type your student id first.");
      this.open(student, lottery(bank, student, variants.map(([name]) => name)));
    });
  }

  askForLink() {
    const { parts, data } = this;
    parts["who-label"].textContent = "Your personal link";
    parts.identity.querySelector(".hint").textContent = `Paste the link that the course sent you. It starts with ${this.server}`;
    // The link is a secret, so it is forgotten with the tab.
    this.identify(remembered("sessionStorage", data.bank, this.server), async (text, isCurrent) => {
      const link = text.trim();
      if (!isUnder(link, this.server)) throw new Refusal(`That is not a link to ${this.server}`);
      const { student, bank, variant, notes } = await request(link);
      if (!isCurrent()) throw new Refusal("");
      if (bank !== data.bank) throw new Refusal(`That link is for another quiz, ${bank}.`);
      const index = data.variants.findIndex(([name]) => alike(JSON.parse(name), variant ?? {}));
      if (index < 0) throw new Refusal("This page does not have your values. Open your link by itself instead.");
      this.showNotes(notes);
      this.submitUrl = link;
      this.open(student, index);
    });
  }

  open(student, variant) {
    this.student = student;
    this.draft = remembered("localStorage", this.data.bank, student);
    this.showVariant(variant);
    this.showWhose(student);
    this.tell();
    const stored = new Map(Object.entries(this.data.stored ?? {}));
    for (const question of this.questions) question.fill(...(stored.get(question.id) ?? []));
    // A draft notes what had been handed in when it was typed. Its edits stand, unless a submission from
    // elsewhere has changed the same answer since.
    const [draft, current] = [this.draft.get(), this.answers];
    this.handedIn = stored.size ? current : draft?.handedIn;
    if (draft) {
      const before = draft.handedIn ?? {};
      const kept = (id) => !stored.size || (id in before ? alike(before[id], current[id]) : ![current[id]].flat(2).some(Boolean));
      this.fill(Object.fromEntries(Object.keys(current).map((id) => [id, kept(id) ? draft.answers[id] : current[id]])));
    }
    this.notebook?.open(draft?.notebook, stored.size ? this.data.notebook : undefined);
    this.changed();
    for (const question of this.questions) this.echo(question);
    this.parts.paper.hidden = false;
  }

  save() {
    this.draft.set({ handedIn: this.handedIn, answers: this.answers, notebook: this.notebook?.state });
  }

  clear() {
    this.fill();
    this.notebook?.show();
    this.save();
    for (const question of this.questions) this.echo(question);
  }

  // A receipt stays, but must not seem to cover later edits. Any other outcome is simply out of date.
  changed() {
    const { outcome } = this.parts;
    if (!outcome.querySelector(".receipt")) this.tell();
    this.parts.unsent.hidden = !this.handedIn || (alike(this.handedIn, this.answers) && !this.notebook?.hasChanged);
    if (!this.parts.unsent.hidden && outcome.querySelector(".receipt") && !outcome.querySelector(".caution")) {
      const [what, them] = alike(this.handedIn, this.answers) ? ["notebook", "it"] : ["answers", "them"];
      outcome.prepend(card("caution", para(`You have changed your ${what} since this receipt. Submit again to hand ${them} in.`)));
    }
  }

  showNotes(notes = []) {
    this.parts.notes.replaceChildren(...notes.map((note) => para(note)));
    this.parts.notes.hidden = !notes.length;
  }

  echo(question) {
    const echo = question.element.querySelector(".echo");
    if (!echo) return;
    const { problem, shown } = question.read();
    const text = problem ? `! ${problem}` : shown ? `Read as ${shown}` : "";
    if (echo.textContent !== text) echo.textContent = text;
    echo.classList.toggle("problem", Boolean(problem));
    if (question.controls.length === 1) question.controls[0].setAttribute("aria-invalid", Boolean(problem));
  }

  // How each answer was read, without optional ones left blank. `readings` gives that in the server's form.
  table(readings) {
    const listed = this.questions.filter((question) => question.facts.points || !question.read().blank);
    const rows = listed.map((question) => {
      const { text, read_as: readAs, problem, status } = readings(question) ?? {};
      const typed = [text ?? ""].flat().map((part) => [part].flat().join(", ")).join("; ");
      const ticked = question.hasOptions && readAs && readAs === question.read().shown;
      const options = question.controls.flatMap((control, place) => (ticked && control.checked ? [make("div", {}, question.wording(place))] : []));
      const badge = (name) => make("span", { className: `badge ${name}` }, STATUS_WORDS[name]);
      const verdict = problem ? "unreadable" : !readAs ? "blank" : status !== "stored" && STATUS_WORDS[status] && status;
      const aside = problem ? `You typed ${typed}. ${problem}` : readAs && !ticked && readAs !== typed && `You typed ${typed}`;
      return make("tr", {},
        make("th", { scope: "row" }, `${question.index + 1}`),
        make("td", {},
          ticked ? options : readAs && make("div", { className: "typed" }, readAs),
          verdict && badge(verdict),
          aside && make("div", { className: "hint" }, aside)));
    });
    const head = make("tr", {}, ["Question", "Read as"].map((label) => make("th", { scope: "col" }, label)));
    return make("table", { className: "readings" }, make("thead", {}, head), make("tbody", {}, rows));
  }

  // The questions that carry points, and have no whole, readable answer.
  doubts() {
    const items = this.questions.flatMap((question) => {
      const { blank, problem } = question.read();
      const gaps = question.kind === "grid" && !question.answer.flat().every(visible);
      if (!question.facts.points || !(blank || problem || gaps)) return [];
      const link = make("button", { className: "link", onclick: () => question.controls[0].focus() }, `Question ${question.index + 1}`);
      return [make("li", {}, link, blank ? " is not answered." : problem ? ` cannot be read. ${problem}` : " has an empty cell.")];
    });
    return items.length ? [para(bold(`Look again at ${counted(items.length, "question")}:`)), make("ul", {}, items)] : [];
  }

  download() {
    const field = this.parts.identity.querySelector("input");
    const student = this.student || visible(field.value);
    if (!student) {
      this.parts.identity.querySelector(".problem").textContent = "Type your student id first.";
      return field.focus();
    }
    const { bank, variants } = this.data;
    const [variant] = variants[this.variant];
    let sheet = JSON.stringify({ student, bank, answers: this.answers }, null, 2);
    // Spliced in as Python wrote it, since JavaScript would round a long seed.
    if (variant !== "{}") sheet = `${sheet.slice(0, -2)},\n  "variant": ${variant}\n}`;
    const name = `${bank}-${student}.json`.replace(/^\.|[^\p{L}\p{N}_.@-]/gu, "_");
    const href = URL.createObjectURL(new Blob([`${sheet}\n`], { type: "application/json" }));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), PATIENCE);
    const doubts = this.doubts();
    this.tell(
      card("stored", para(bold("Nothing was marked, and nothing was handed in.")), para(`Your answers are in your downloads, as ${name}.`)),
      doubts.length ? card("caution", doubts) : "",
      this.table((question) => {
        const { shown, problem } = question.read();
        return { text: question.answer, read_as: shown, problem };
      }),
    );
  }

  review() {
    if (this.sending) return;
    const doubts = this.doubts();
    if (this.notebook?.reading) doubts.push(para("Your notebook is still being read. If you submit now, your answers go without it."));
    if (doubts.length) this.ask(doubts, "Submit anyway", () => this.submit(), this.parts.submit);
    else this.submit();
  }

  async submit() {
    const { answers, draft } = this;
    this.sending = true;
    this.tell(card("", para("Submitting…")));
    try {
      const reply = await request(this.submitUrl, { answers, notebook: this.notebook?.toSend });
      if (!reply.receipt) throw new Error("no receipt");
      if (draft !== this.draft) return;
      this.handedIn = answers;
      this.notebook?.submitted(reply.notebook);
      this.save();
      const problem = reply.notebook_problem && card("caution", para(bold("Your answers are stored, but the notebook is not."), " ", reply.notebook_problem));
      this.tell(this.receipt(reply), problem || "", this.table((question) => reply.answers?.[question.id]));
      this.showNotes(reply.standing);
      this.changed();
    } catch (error) {
      // Without the server's word, the answers may have been stored and only the reply lost.
      const [title, why] = error instanceof Refusal
        ? ["Not submitted.", error.message]
        : ["No receipt came.", "The server could not be reached, or failed. Submit again: the same answers never count twice."];
      this.tell(card("wrong", para(bold(`✗ ${title}`), " ", why), para("Your answers are still in the form.")));
    } finally {
      this.sending = false;
    }
  }

  receipt(reply) {
    const time = new Date(reply.stored_at).toLocaleString([], { dateStyle: "medium", timeStyle: "long" });
    const url = new URL(reply.url, new URL(this.submitUrl, location.href));
    const marked = typeof reply.score === "number";
    const facts = [
      ["Receipt", make("code", {}, `${reply.receipt}`)],
      ["Stored", time],
      marked && ["Score", `${reply.score} of ${reply.max_score}`],
      typeof reply.attempts_left === "number" && ["Attempts left", `${reply.attempts_left}`],
    ].filter(Boolean);
    const link = make("a", { href: url, target: "_blank", rel: "noreferrer" }, marked ? "Open your feedback" : "Open your receipt");
    return card("stored receipt",
      para(bold(reply.repeat ? "Already submitted." : "Submitted."),
        reply.repeat && " These answers were stored before, so no attempt was used.",
        !marked && " Marks come later."),
      (reply.notes ?? []).map((note) => para(bold(note))),
      make("dl", {}, facts.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)])),
      /^https?:$/.test(url.protocol) && para(link));
  }
}
