"""Ask the model to restate clauses as single facts, and read its answer. Nothing here is trusted yet."""

import json
import re
from collections.abc import Sequence

from kairo.errors import UnusableOutputError
from kairo.memory.learning.gate import Clause
from kairo.memory.learning.language import Language, english
from kairo.models.chat import ChatModel, Completion

# Each reply evicts this prompt from Ollama's cache, so every token is read again for each message.
PROMPT = (
    (
        "system",
        'Split the text into facts, one on each line after "- ". Copy its exact words and keep "I" and "my". '
        "Text in brackets only shows what a word refers to. Add nothing.",
    ),
)
# About ten seconds of writing on two cores. Clauses past it are kept in the user's own words.
MAX_INPUT = 450
MAX_OUTPUT = 500  # tokens
_CONTEXT_WORDS = 20
_ITEM = re.compile(r"\s*(?:[-*•–]|\d{1,2}[.)])\s+")
_FENCE = re.compile(r"```\w*")
_JSON_START = re.compile(r"""\{\s*(?:["']|\}|$)|\[\s*(?:["'{\]\d]|$)""")


def rewrite(clauses: Sequence[Clause], model: ChatModel) -> list[str]:
    """The model's restatements, from one call."""
    lines: list[str] = []
    for clause in clauses:
        context = " ".join(clause.context.split()[-_CONTEXT_WORDS:])
        line = f"({context}) {clause.text}" if context else clause.text
        if not lines or sum(map(len, lines)) + len(line) <= MAX_INPUT:
            lines.append(line)
    text = "\n".join(lines)
    # Splitting repeats subjects, and a character outside ASCII can take a token for each of its bytes.
    budget = 48 + len(text) // 2 + 2 * (len(text.encode()) - len(text))
    messages = [*prompt(clauses[0].language), ("user", text)]
    return read_facts(model.complete(messages, max_tokens=min(budget, MAX_OUTPUT)))


def prompt(language: Language) -> list[tuple[str, str]]:
    """All that comes before the message. Given examples in two languages, a small model answers in either."""
    example = language.example or english().example
    return [*PROMPT, ("user", example["text"]), ("assistant", example["facts"])]


def read_facts(completion: Completion) -> list[str]:
    """The lines of a list, or the strings of a JSON list, whatever chatter surrounds them."""
    text = _FENCE.sub("\n", completion.text)
    lines = text.splitlines() if completion.finished else text.split("\n")[:-1]
    facts = [line[item.end() :] for line in lines if (item := _ITEM.match(line))]
    if not facts and (start := _JSON_START.search(text)):
        facts = _json_facts(text[start.start() :])
    elif not facts:
        facts = lines
    facts = [fact for line in facts if any(map(str.isalnum, fact := line.strip().strip("*")))]
    if not facts:
        fault = "was cut off" if not completion.finished else "held no facts" if text.strip() else "was empty"
        raise UnusableOutputError(
            f"The model's answer {fault}, so nothing was learned. The message is saved."
        )
    return list(dict.fromkeys(facts))


def _json_facts(text: str) -> list[str]:
    """Some models answer in JSON whatever they are asked for."""
    try:
        value, _ = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return []
    items = value.get("facts") if isinstance(value, dict) else value
    if not isinstance(items, list):
        return []
    texts = (item.get("text", item.get("fact")) if isinstance(item, dict) else item for item in items)
    return [text for text in texts if isinstance(text, str)]
