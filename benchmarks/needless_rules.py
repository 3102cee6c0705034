"""How often is a request that is not for food given a rule about food? It needs no chat model.

python -m benchmarks.needless_rules

The requests are model-written, without sight of the product.
"""

import json
from pathlib import Path

from benchmarks.common import scratch_kairo
from kairo.chat.briefing import Turn
from kairo.chat.constraining import ConstraintAdviser
from kairo.inputs import moment
from kairo.memory.records import Role, StoredMessage
from kairo.memory.store.analyses import Analyses

TOLD = ("I'm allergic to sesame.", "I'm vegetarian.", "I hate mushrooms.")


def main():
    requests = json.loads((Path(__file__).with_name("cases") / "not-for-food.json").read_text("utf-8"))
    with scratch_kairo() as kairo:
        user = kairo.user("someone")
        for text in TOLD:
            user.memory.retain(text)
        adviser, persona = (
            ConstraintAdviser(user.memories, Analyses(user.messages)),
            user.personas.get("friendly"),
        )
        turns = [Turn(StoredMessage("", "", Role.USER, text, moment()), (), persona, ()) for text in requests]
        ruled = [turn for turn in turns if (briefing := adviser(turn)) and briefing.reminder]
    print(*(turn.message.text for turn in ruled), sep="\n")
    print(f"\n{len(ruled)} of {len(requests)} were given a rule.")


if __name__ == "__main__":
    main()
