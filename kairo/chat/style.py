"""Shaping every persona's replies to the way the user likes to be answered."""

import re
from collections.abc import Iterator

from kairo.chat.brevity import KeptShort
from kairo.chat.briefing import Briefing, Turn
from kairo.memory.reflections import Reflections
from kairo.memory.reflections.phrases import asked_for, styles
from kairo.memory.reflections.signs import requests_in

_EMOJI = re.compile(" ?[\U0001f300-\U0001faff\u2600-\u27bf\u2b50][\ufe0f\u200d]*")
_NEED_ROOM = frozenset({"longer", "steps", "examples", "bullets"})


class StyleAdviser:
    """Put it before an adviser whose screen adds words of its own, so that those are never cut."""

    def __init__(self, reflections: Reflections) -> None:
        self._reflections = reflections

    def __call__(self, turn: Turn) -> Briefing | None:
        text, liked = turn.message.text, self._reflections.styles()
        if not liked:
            return None
        # What this message asks for outranks a habit.
        asked = requests_in(text)
        overruled = {styles()[name].axis for name in asked}
        wanted = {style.name: style for style in liked if style.name in asked or style.axis not in overruled}
        if "shorter" not in asked and (_NEED_ROOM & asked.keys() or asked_for(text, ["needs_room"])):
            wanted.pop("shorter", None)
        plain = "no_emoji" in wanted
        # The cut would take the example, which comes last.
        short = "shorter" in wanted and "examples" not in wanted

        def screen(pieces: Iterator[str]) -> Iterator[str]:
            if plain:
                pieces = filter(None, (_EMOJI.sub("", piece) for piece in pieces))
            return KeptShort()(pieces) if short else pieces

        context = " ".join(style.tell for style in wanted.values())
        return Briefing(context, screen=screen if plain or short else None)
