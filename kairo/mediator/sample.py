"""An invented household for the demo. Its dates count back from `now`, so that it always looks current."""

from datetime import datetime, time, timedelta
from typing import Protocol

from kairo.mediator.facade import Mediator
from kairo.mediator.records import TEXT_FIELDS
from kairo.memory.records import Slot
from kairo.memory.store.memories import MemoryStore

# Weeks before this one, weekday (0 is Monday), time, people, topic, severity, description, context, other side.
_DISPUTES = """
13|6|18:40|Ines|Tomas|rubbish|low|Bins not put out for collection||
12|6|19:10|Ines|Tomas|rubbish|low|Recycling left in the hall||
12|1|22:40|Priya|Tomas|noise|low|Drum pads on the kitchen table||
11|3|08:15|Priya|Ines|bathroom|low|No hot water left||
11|6|20:05|Ines|Tomas|rubbish|medium|Food waste bag split on the stairs|Tomas on a double shift|I was worn out.
10|4|23:20|Priya|Tomas|noise|low|Band recording played twice through||
9|2|13:00|Ines|Priya|bills|medium|Electricity share paid two weeks late||
9|6|17:45|Ines|Tomas|rubbish|low|Glass not taken to the bottle bank||
8|0|23:05|Ines|Tomas|noise|medium|Practice went on past eleven|before a gig|
8|5|11:30|Priya|Ines|bills|medium|Nobody knew who had paid for the internet||
7|6|16:30|Ines|Tomas|rubbish|medium|Missed the collection again|Tomas on a double shift|
6|2|23:45|Priya|Tomas|noise|high|Full kit at a quarter to midnight|before a gig|It was my only free hour that week.
6|3|22:30|Priya|Tomas|noise|high|Rehearsal in the living room|before a gig|
5|5|14:10|Priya|Tomas|food|low|Last of the coffee used up||
4|6|19:30|Ines|Tomas|rubbish|medium|Rota ignored, bins overflowing|Tomas on a double shift|
3|1|22:55|Priya|Tomas|noise|medium|Metronome through the wall||
3|6|18:15|Ines|Tomas|rubbish|high|Shouting about whose turn it was|Tomas on a double shift|The rota ignores my shifts.
2|3|09:20|Ines|Priya|heating|low|Thermostat turned up to 24||
2|6|21:00|Ines|Tomas|rubbish|high|Ines left the full bags on Tomas's bike||
1|0|23:30|Priya|Tomas|noise|medium|Cymbals cleaned and tested||
1|2|07:50|Ines|Tomas|rubbish|medium|Fruit flies in the kitchen||
"""


class _User(Protocol):
    @property
    def mediator(self) -> Mediator: ...

    memories: MemoryStore


def fill(user: _User, now: datetime) -> None:
    monday = now.date() - timedelta(days=now.weekday())

    def at(weeks_ago: int, weekday: int, clock: str = "12:00") -> datetime:
        day = monday + timedelta(days=weekday, weeks=-weeks_ago)
        return datetime.combine(day, time.fromisoformat(clock), now.tzinfo)

    with user.memories.bank.db.transaction():
        for line in _DISPUTES.strip().splitlines():
            weeks, weekday, clock, *entry = line.split("|")
            told = dict(zip(TEXT_FIELDS, entry, strict=True))
            user.mediator.log(**told, at=at(int(weeks), int(weekday), clock))
        rota = "Take turns with the bins, on a rota on the fridge."
        user.mediator.agree(rota, ("Ines", "Tomas"), "rubbish", at(5, 0), "rota")
        ledger = "Every shared cost goes in one ledger."
        user.mediator.agree(ledger, ("Ines", "Priya"), "bills", at(7, 0), "ledger")
        for text, said_at, slot in (
            ("My flatmate Tomas works double shifts on Sundays.", at(4, 2), "flatmate tomas"),
            ("My flatmate Priya gets up at half past five for work.", at(6, 4), "flatmate priya"),
        ):
            user.memories.add(text, said_at=said_at, slot=Slot(slot))
