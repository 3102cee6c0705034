"""How often the chat model's restatement of a leaning claim passes its checks, on the reader's validation split.

python -m benchmarks.restating DATA_FOLDER [--limit 60]

It prints each claim with what would be stored, since only reading shows whether that is right.
"""

import argparse
import random
from pathlib import Path

from benchmarks.common import scratch_kairo
from kairo.language.analysis import analyse
from kairo.memory.learning.restating import Restater, with_context
from training.reader.corpus import is_held, read_corpus


def main(data, limit):
    held = [example for example in read_corpus(data) if is_held(example)]
    random.Random(0).shuffle(held)
    clauses = [c for e in held for c in analyse(e.text, e.prev).asserted if c.leans and c.context][:limit]
    passed = 0
    with scratch_kairo() as kairo:
        restater = Restater(kairo.model, kairo.scorer)
        for clause in sorted(clauses, key=lambda clause: sorted(clause.traits)):
            restated = restater.restated(clause)
            passed += restated is not None
            print(
                f"{with_context(clause).text}\n    {restated.text if restated else '(kept as it is)'}",
                flush=True,
            )
    print(f"{passed} of {len(clauses)} restatements passed.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--limit", type=int, default=60)
    main(**vars(parser.parse_args()))
