"""Markdown and comments as sentences, and what a sentence does: ask, instruct, or give the answer."""

import html
import re

_HIDDEN = re.compile(r"<details.*?</details>|<!--.*?-->|<(script|style)\b.*?</\1>", re.DOTALL | re.IGNORECASE)
_IMAGE = re.compile(r"!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])")
_TAG = re.compile(
    r"</?(?:a|b|i|u|p|br|hr|div|span|font|img|em|strong|center|h\d|ul|ol|li|mark|figure)(?:\s[^<>]*)?/?>", re.IGNORECASE
)
_CODE_TAG = re.compile(r"</?(?:tt|code)>", re.IGNORECASE)
_RULE = re.compile(r"[-=*_#~]{4,}|^\s*---\s*$")
BULLET = re.compile(r"\s*(?:[-*+]|\(?(?:\d{1,2}|[a-hA-H])[.)])\s+")
_BLOCK_START = re.compile(rf"{BULLET.pattern}|\s*(?:[#>|]|\$\$|```|\*\*)")
_SENTENCE_END = re.compile(r"(?:(?<=[.!?])|(?<=[.!?]\*\*))(?<!e\.g\.)(?<!i\.e\.)(?<!\b\w\.)\s+|(?<=\b\d\.)\s+(?=[A-Z])")
_CLAUSE = r"(?:^[\W\d_]*(?:[a-h]\) )?|[,:\]] |\b(?i:and|then|now|next|to|also|please|finally|let's) )"
_REQUEST = re.compile(
    rf"{_CLAUSE}(?i:compute|calculate|find|determine|report|estimate|evaluate|count|solve|give|print|what|which|how m)"
    r"|\bby (?:finding|computing|calculating)\b"
)
_ANSWER = re.compile(
    r"(?:(?:^|(?<=[.?!]) )[\W_]*(?:(?:the|my|our|final|correct|right|so|closest) )*(?:answers?|ans|solutions?|result)"
    r"(?: (?:for|to) [a-z]+ ?\d+)?[*_\s]*(?::|=|-+>?\s|\bis\b|$)|^\W*A:|\banswer[*_]*(?::| is\b))(?P<rest>.*)",
    re.IGNORECASE,
)


def paragraphs(lines: list[str]) -> list[str]:
    """Without HTML, pictures and rules. A wrapped sentence is one line again, and so is fenced code one item."""
    text = _IMAGE.sub("", _HIDDEN.sub("", "\n".join(lines)))
    text = html.unescape(_TAG.sub("", re.sub(r"</?(?:b|strong|mark)>", "**", _CODE_TAG.sub("`", text))))
    found = [""]
    for line in text.split("\n"):
        if found[-1].count("```") % 2 or found[-1].count("$$") % 2:
            found[-1] += f"\n{line}"
            continue
        line = _RULE.sub("", line).rstrip()
        is_open = found[-1] and not re.search(r"[.?!:]\W{0,2}$|```$|\$\$$|\*\*$|^\s*#", found[-1])
        if line and is_open and not _BLOCK_START.match(line) and not _ANSWER.match(line):
            found[-1] += f" {line.strip()}"
        elif line or found[-1]:
            found.append(line)
    return found[1:]


def sentences(paragraph: str) -> list[str]:
    """A list's bullet stays with the first."""
    if "\n" in paragraph:
        return [paragraph]
    bullet = match[0] if (match := BULLET.match(paragraph)) else ""
    first, *others = _SENTENCE_END.split(paragraph.removeprefix(bullet))
    return [bullet + first, *others]


def is_question(sentence: str) -> bool:
    return "\n" not in sentence and bool(re.search(r"\?\W{0,3}$", sentence))


def is_yes_or_no(sentence: str) -> bool:
    return bool(re.match(r"(?i)\W*(?:is|are|has|have|does|do|did|was|were|can|should|will)\b", sentence))


def asks(sentence: str) -> bool:
    """Whether it is a question, or tells the reader to work something out."""
    if is_question(sentence):
        return True
    sentence = re.sub(r"^\W*To [^,]*, ", "", sentence)
    explains = re.match(r"(?i)\W*(?:to|we|i|here|this|that|it|the|you can|note|hint)\b", sentence)
    return "\n" not in sentence and not explains and bool(_REQUEST.search(sentence))


def split_at_answer(paragraph: str) -> tuple[str, str] | None:
    """What stands before "Answer:" or the like, and what follows it."""
    match = None if "\n" in paragraph else _ANSWER.search(paragraph)
    if not match or is_question(match["rest"]) or re.search(r"(?i)\b(?:your|if the)\s*$", paragraph[: match.start()]):
        return None
    return paragraph[: match.start()], match["rest"].strip(" *_:")
