// The ways into a site: a page of its own, an iframe, and <grader-quiz>.
const RESIZE = "lti.frameResize";
const MEASURE = "grader.measure";
const script = document.currentScript;
const systemDark = matchMedia("(prefers-color-scheme: dark)");

function startQuiz(root, server) {
  const practice = root.querySelector("[data-part=tally]");
  new (practice ? PracticeQuiz : GradedQuiz)(root).start(server);
}

// Whether the nearest painted background is dark. A canvas knows every spelling of a colour.
function isDarkBehind(element) {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  for (let at = element; at; at = at.parentElement ?? at.getRootNode().host) {
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillStyle = getComputedStyle(at).backgroundColor;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
    if (alpha > 127) return 0.3 * red + 0.6 * green + 0.1 * blue < 128;
  }
  return systemDark.matches;
}

// Sites have their own switch for dark, so ours follows the page around `host`, until `signal` aborts.
function followTheme(sheet, host, signal) {
  const rules = [...sheet.cssRules].filter((rule) => rule.media?.mediaText.includes("prefers-color-scheme"));
  const page = host.ownerDocument;
  const apply = () => {
    const theme = host.getAttribute("theme");
    const media = (theme ? theme === "dark" : isDarkBehind(host)) ? "screen" : "not all";
    for (const rule of rules) if (rule.media.mediaText !== media) rule.media.mediaText = media;
  };
  const observer = new MutationObserver(apply);
  for (const element of [page.documentElement, page.body]) observer.observe(element, { attributes: true });
  observer.observe(host, { attributeFilter: ["theme"] });
  signal.addEventListener("abort", () => observer.disconnect());
  systemDark.addEventListener("change", apply, { signal });
  page.addEventListener("transitionend", (event) => event.target.contains(host) && apply(), { signal });
  apply();
}

function startPage() {
  // Null when the host is of another origin, which has to be asked instead.
  const frame = window.frameElement;
  startQuiz(document, frame?.getAttribute("server"));
  if (parent === window) return;
  document.documentElement.classList.add("framed");
  for (const link of document.querySelectorAll("a[href^=http]:not([download])")) link.target = "_blank";
  const fit = () => {
    const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
    if (frame) fitFrame(frame, height);
    else parent.postMessage({ subject: RESIZE, height }, "*");
  };
  new ResizeObserver(fit).observe(document.documentElement);
  addEventListener("message", ({ data }) => data?.subject === MEASURE && fit());
  fit();
  if (!frame) return;
  const leaving = new AbortController();
  addEventListener("pagehide", (event) => event.persisted || leaving.abort());
  followTheme(document.styleSheets[0], frame, leaving.signal);
}

function fitFrame(frame, height) {
  const borders = getComputedStyle(frame).boxSizing === "border-box" ? frame.offsetHeight - frame.clientHeight : 0;
  frame.style.height = `${height + borders}px`;
}

// A quiz's folder, from its own address or that of a file in it.
function folderOf(address) {
  const url = new URL(address, document.baseURI);
  return new URL(url.pathname.replace(/(\/index\.html|\/quiz\.js|\/)?$/, "/"), url).href;
}

function loadContent(folder) {
  return new Promise((resolve, reject) => {
    const loader = make("script", { src: `${folder}content.js`, nonce: script.nonce });
    loader.onload = loader.onerror = () => {
      loader.remove();
      (loader.quiz ? resolve : reject)(loader.quiz);
    };
    document.head.append(loader);
  });
}

class QuizElement extends HTMLElement {
  static observedAttributes = ["src"];

  attributeChangedCallback(name, before, after) {
    if (this.connection && before !== after) this.connectedCallback();
  }

  disconnectedCallback() {
    this.connection?.abort();
    this.connection = null;
  }

  async connectedCallback() {
    this.disconnectedCallback();
    const { signal } = (this.connection = new AbortController());
    const folder = folderOf(this.getAttribute("src") ?? script.src);
    const content = await loadContent(folder).catch(() => null);
    if (signal.aborted) return;
    const root = this.shadowRoot ?? this.attachShadow({ mode: "open" });
    if (!content) return root.replaceChildren(para(`The quiz could not be loaded from ${folder}`));
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(content.css);
    root.adoptedStyleSheets = [sheet];
    root.innerHTML = content.html;
    const resolveLinks = () => {
      for (const link of root.querySelectorAll("a[download]")) link.href = new URL(link.getAttribute("href"), folder);
    };
    resolveLinks();
    // Another variant may bring its own files.
    new MutationObserver(resolveLinks).observe(root.firstElementChild, { childList: true, subtree: true });
    // A site's shortcuts, such as N for the next page, cannot see that the keys are typed into a field.
    for (const type of ["keydown", "keypress", "keyup"]) {
      root.addEventListener(type, (event) => event.target.matches("input, textarea") && event.stopPropagation(), { signal });
    }
    followTheme(sheet, this, signal);
    startQuiz(root, this.getAttribute("server"));
  }
}

// In a page's body, the script tag alone is enough: it shows its own quiz, unless the page already does.
function showOwnQuiz() {
  const folder = folderOf(script.src);
  const embeds = [...document.querySelectorAll("grader-quiz, iframe[src]")];
  const shown = embeds.some((embed) => {
    try {
      return folderOf(embed.getAttribute("src") ?? folder) === folder;
    } catch {
      return false;
    }
  });
  if (shown || !document.body.contains(script)) return;
  const element = make("grader-quiz");
  element.setAttribute("src", folder);
  for (const name of ["server", "theme"]) if (script.hasAttribute(name)) element.setAttribute(name, script.getAttribute(name));
  script.before(element);
}

if ("page" in script.dataset) startPage();
else {
  if (!customElements.get("grader-quiz")) {
    customElements.define("grader-quiz", QuizElement);
    addEventListener("message", ({ data, source }) => {
      const frame = data?.subject === RESIZE && [...document.querySelectorAll("iframe")].find((each) => each.contentWindow === source);
      if (frame) fitFrame(frame, Number(data.height));
    });
    // A frame that loaded before this script has already spoken, unheard.
    for (const frame of document.querySelectorAll("iframe")) frame.contentWindow?.postMessage({ subject: MEASURE }, "*");
  }
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", showOwnQuiz, { once: true });
  else showOwnQuiz();
}
