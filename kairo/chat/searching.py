"""Finding a past conversation by its words."""

from dataclasses import dataclass

from kairo.language.display import shorten
from kairo.language.words import content_words, fold, stem, tokens, words
from kairo.memory.records import Conversation
from kairo.memory.store.index import quoted
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.sight import Sight, home_of, in_sight, seeing

EXCERPT = 110
LEAD = 30  # characters of it before the match
PER_CONVERSATION = 3
MAX_TERMS = 20


@dataclass(frozen=True)
class Found:
    conversation: Conversation
    message: str | None  # its id, unless only the title matches
    excerpt: str


def search(messages: MessageStore, text: str, limit: int) -> list[Found]:
    """Each word must begin a word of one message, in any case, accent or inflection. The latest chat comes first."""
    bank, terms = messages.bank, (content_words(text) or words(text))[:MAX_TERMS]
    with seeing(bank, Sight.around(bank, home_of(bank))):
        sql = (
            "SELECT conversation, record, text FROM (SELECT conversation, record, text, updated_at,"
            " row_number() OVER (PARTITION BY conversation ORDER BY min(item.id)) AS place FROM search_words"
            " CROSS JOIN search_items AS item ON item.id = search_words.rowid"
            " CROSS JOIN conversations ON conversations.id = conversation"
            f" WHERE search_words MATCH ? AND source = 'message' AND {in_sight(bank)} GROUP BY record)"
            " WHERE place <= ? ORDER BY updated_at DESC, place LIMIT ?"
        )
        match = " AND ".join(f"{quoted(term)}*" for term in terms)
        rows = bank.db.rows(sql, match, PER_CONVERSATION, limit) if terms else []
        chats = {chat.id: chat for chat in messages.get_conversations(row[0] for row in rows)}
        found = [
            Found(chats[chat], said, _excerpt(passage, terms))
            for chat, said, passage in rows
            if chat in chats
        ]
        found += [
            Found(chat, None, "") for chat in messages.conversations(limit, text) if chat.id not in chats
        ]
    return sorted(found, key=lambda each: each.conversation.updated_at, reverse=True)[:limit]


def _excerpt(text: str, terms: list[str]) -> str:
    wanted = tuple(map(stem, terms))
    at = next((word.start() for word in tokens(text) if stem(fold(word[0])).startswith(wanted)), 0)
    start = text.find(" ", at - LEAD, at) + 1 if at > LEAD else 0
    return "…" * bool(start) + shorten(text[start:], EXCERPT)
