// Numbers and words as students type them: the twin of grader/questions/typed.py, and tested against it.
// A number is { minus, digits, exponent }, with its digits in a BigInt, so nothing is ever a float.
class Unreadable extends Error {}

const MAX_LENGTH = 200;
const MAX_EXPONENT = 400;
const QUOTES = "\"'`“”‘’„«»";
// Python's \s, \w and \d, which are wider than JavaScript's.
const SPACE = String.raw`[\s\x1c-\x1f\x85]`;
const WORD = String.raw`\p{L}\p{N}_`;
const DIGIT = String.raw`\p{Nd}`;
const SPACES = new RegExp(`${SPACE}+`);
const whole = (pattern) => new RegExp(`^(?:${pattern})$`, "su");
const WRAPPERS = [
  String.raw`[*$_](.+)[*$_]`,
  String.raw`\\\((.+)\\\)`,
  String.raw`(?:(?:np|numpy)\.)?(?:u?int${DIGIT}*|float${DIGIT}*|str_|array|tensor|Decimal)\(\[?(.+?)\]?\)`,
  String.raw`(?:(?!${DIGIT})[${WORD}](?:(?!${DIGIT}[.,]${DIGIT})[${WORD} ()\[\]{}'".^*\x60-])*)?(?:=|≈|~|\\approx)(.+)`,
  String.raw`(.*[^.])\.`,
].map(whole);
const DIGITS = "[0-9.,]*[0-9][0-9.,]*";
const NUMBER = whole(
  String.raw`(?<sign>[-+]?) (?:(?<digits>${DIGITS})(?: [eE](?<exponent>[-+]?[0-9]+)| / (?<divisor>${DIGITS}))?`
    .concat(String.raw`|(?:(?<factor>${DIGITS}) (?:[*xX×·⋅]|\\times|\\cdot) )?`)
    .concat(String.raw`10 (?:\^|\*\*) [({]? (?<power>[-+]?[0-9]+) [)}]?) (?<percent>\\?%)?`)
    .replaceAll(" ", `${SPACE}*`),
);
const GROUPED = /^[1-9][0-9]{0,2}([.,])[0-9]{3}(?:\1[0-9]{3})*$/;

const tooLong = (text) => [...text].length > MAX_LENGTH;
const withoutSuffix = (text, suffix) => (text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text);

function strip(text, unwanted = (char) => SPACES.test(char)) {
  let [start, end] = [0, text.length];
  while (start < end && unwanted(text[start])) start++;
  while (start < end && unwanted(text[end - 1])) end--;
  return text.slice(start, end);
}

function visible(text) {
  // NFKC alone would read 10³ as 103 and 1½ as 11/2.
  text = text.replace(/[⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+/g, "^$&").replace(/(\p{Nd})(?=[¼-¾⅐-⅞])/gu, "$1 ").normalize("NFKC");
  return strip(text.replace(/[−\p{Pd}]/gu, "-").replace(/[⁄∕]/g, "/").replaceAll("。", ".").replace(/\p{Cf}/gu, ""));
}

function unwrap(text) {
  text = visible(text);
  while (!tooLong(text)) {
    text = strip(text, (char) => `${QUOTES} \t\r\n`.includes(char));
    const match = WRAPPERS.map((wrapper) => wrapper.exec(text)).find(Boolean);
    if (!match) break;
    text = match[1];
  }
  return text;
}

function fold(text) {
  // The round trip does what Python's casefold does: ß to ss, ς to σ.
  const cased = (char) => (char === "ı" ? char : char.toLowerCase().toUpperCase().toLowerCase());
  text = [...visible(text)].map(cased).join("").replaceAll("`", "").replaceAll("’", "'").split(SPACES).join("");
  const bare = strip(withoutSuffix(text, "."), (char) => QUOTES.includes(char));
  return (bare[0] === bare.at(-1) ? strip(bare, (char) => char === "*") : bare).replaceAll("_", "") || text;
}

function readNumber(text, unit = "") {
  if (/^-?[0-9]{1,30}(\.[0-9]{1,30})?$/.test(text)) return parse(text);
  if (tooLong(strip(text))) throw new Unreadable("It is too long to be one number.");
  let bare = unwrap(text);
  if (unit && unit !== "%") bare = unwrap(withoutSuffix(bare, visible(unit)));
  const match = NUMBER.exec(bare)?.groups;
  if (!match) {
    const several = bare.match(new RegExp(DIGITS, "g"))?.length > 1;
    throw new Unreadable(several ? "It should be one number, and nothing else." : "It is not a number.");
  }
  const exponent = Number(match.exponent ?? match.power ?? 0);
  if (Math.abs(exponent) > MAX_EXPONENT) throw new Unreadable("Its exponent is too large.");
  let number = withMarks(match.digits ?? match.factor ?? "1");
  number.exponent += exponent - (match.percent && unit !== "%" ? 2 : 0);
  if (match.divisor) number = divide(number, withMarks(match.divisor));
  return { ...number, minus: match.sign === "-", fraction: Boolean(match.divisor) };
}

function withMarks(digits) {
  const last = Math.max(digits.lastIndexOf("."), digits.lastIndexOf(","));
  if (last < 0) return parse(digits);
  let [before, places] = [digits.slice(0, last), digits.slice(last + 1)];
  if (before.includes(digits[last])) [before, places] = [digits, ""];
  else if (digits[last] === "," && GROUPED.test(digits)) {
    throw new Unreadable(`${digits} could mean ${before}${places} or ${before}.${places}. Write it as one of those.`);
  }
  if (/[.,]/.test(before) && !GROUPED.test(before)) throw new Unreadable("Its commas and points do not make one number.");
  return parse(`${before.replace(/[.,]/g, "")}.${places}`);
}

// A decimal as Python writes it.
function parse(text) {
  const [, minus, before, places = "", exponent = 0] = /^(-?)(\d*)(?:\.(\d*))?(?:e(.+))?$/.exec(text);
  return { minus: Boolean(minus), digits: BigInt(before + places), exponent: exponent - places.length };
}

const ten = (power) => 10n ** BigInt(power);

// To this many significant digits, halves to even.
function rounded(number, most) {
  const extra = `${number.digits}`.length - most;
  if (extra <= 0) return number;
  const [kept, twice] = [number.digits / ten(extra), 2n * (number.digits % ten(extra))];
  const up = twice > ten(extra) || (twice === ten(extra) && kept % 2n === 1n);
  return rounded({ ...number, digits: kept + BigInt(up), exponent: number.exponent + extra }, most);
}

function divide(top, bottom) {
  if (!bottom.digits) throw new Unreadable("It divides by zero.");
  const [ideal, shift] = [top.exponent - bottom.exponent, 62 + `${bottom.digits}`.length];
  let [digits, exponent] = [(top.digits * ten(shift)) / bottom.digits, ideal - shift];
  // A last 1 stands for the remainder, so that rounding does not take it for a tie.
  if ((top.digits * ten(shift)) % bottom.digits) [digits, exponent] = [digits * 10n + 1n, exponent - 1];
  while (exponent < ideal && digits % 10n === 0n) [digits, exponent] = [digits / 10n, exponent + 1];
  return rounded({ digits, exponent }, 60);
}

function written(number) {
  const { minus, digits, exponent } = number.fraction ? rounded(number, 12) : number;
  const text = `${digits}`;
  const size = exponent + text.length - 1;
  const sign = minus ? "-" : "";
  if (number.fraction ? exponent > 0 || size < -6 : size <= -10 || size >= 16) {
    return `${sign}${text[0]}${text[1] ? "." : ""}${text.slice(1)}e${size < 0 ? "" : "+"}${size}`;
  }
  if (exponent >= 0) return sign + digits * ten(exponent);
  const padded = text.padStart(1 - exponent, "0");
  return `${sign}${padded.slice(0, exponent)}.${padded.slice(exponent)}`;
}

// `bounds` are an interval's low and high, and then the one of them that is not accepted, if there is one.
function holds(bounds, number) {
  const [low, high, excluded] = bounds.map(parse).map((bound) => {
    const least = Math.min(bound.exponent, number.exponent);
    const scaled = ({ minus, digits, exponent }) => (minus ? -digits : digits) * ten(exponent - least);
    return scaled(number) - scaled(bound);
  });
  return low >= 0n && high <= 0n && excluded !== 0n;
}
