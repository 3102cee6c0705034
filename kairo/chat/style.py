"""Shaping every persona's replies to the way the user likes to be answered."""

import re
from collections.abc import Callable, Iterator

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
        liked = self._reflections.styles()
        if not liked:
            return None
        # What this message asks for outranks a habit.
        asked = requests_in(turn.message.text)
        overruled = {styles()[name].axis for name in asked}
        wanted = {style.name: style for style in liked if style.name in asked or style.axis not in overruled}
        if "shorter" not in asked and (
            _NEED_ROOM & asked.keys() or asked_for(turn.message.text, ["needs_room"])
        ):
            wanted.pop("shorter", None)
        screens: list[Callable[[Iterator[str]], Iterator[str]]] = []
        if "no_emoji" in wanted:
            screens.append(_without_emoji)
        # The cut would take the example, which comes last.
        if "shorter" in wanted and "examples" not in wanted:
            screens.append(KeptShort())

        def screen(pieces: Iterator[str]) -> Iterator[str]:
            for each in screens:
                pieces = each(pieces)
            return pieces

        return Briefing(" ".join(style.tell for style in wanted.values()), screen=screen if screens else None)


def _without_emoji(pieces: Iterator[str]) -> Iterator[str]:
    return filter(None, (_EMOJI.sub("", piece) for piece in pieces))
