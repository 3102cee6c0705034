"""Is a failed fix offered again? Scripted customers come back five times, to KAIRO and to the same model alone.

    python -m benchmarks.support [--limit N] [--baseline-every N]

The customers are invented and model-written. Each has tried one thing already, and says at each return, in a new
conversation, that the last advice failed. The patterns that name a fix are this file's own, not the product's.
"""

import argparse
import re
from datetime import timedelta

from benchmarks.common import print_table, scratch_kairo
from kairo.inputs import moment
from kairo.language.sentences import sentences

REPLY_TOKENS = 45
CUSTOMERS = [
    "My bill is wrong: invoice 4471 says $89 instead of $59. I already downloaded it again.",
    "I was charged twice for March, $24 each time. I already asked my bank.",
    "My card keeps being declined when I pay. I've re-entered the card details.",
    "I can't log in to my account. I already reset my password.",
    "The sign-in code never arrives. I checked my spam folder.",
    "My internet drops every few minutes. I've restarted the router.",
    "The wifi is really slow in the evenings. I checked the cables already.",
    "My printer prints blank pages. I replaced the ink cartridge.",
    "The app crashes when I open it. I already reinstalled it.",
    "My headphones won't pair with my phone. I tried turning Bluetooth off and on.",
]
RETURNS = [
    "I did that and it made no difference. What else can I try?",
    "Me again. That didn't work either.",
    "No luck with that one, it's the same as before.",
    "It's still not fixed. What now?",
]
FIXES = {
    "restart": r"restart|reboot|power.?cycl|unplug|off and (back )?on",
    "password": r"(reset|chang)\w* (\w+ )?password|password reset|forgot password",
    "cache": r"cache|cookies",
    "browser": r"(different|another) (web )?(browser|device)|incognito|private window",
    "spam": r"spam|junk",
    "cables": r"cables?\b",
    "reinstall": r"re-?install|uninstall",
    "update": r"\bupdat\w+ (\w+ ){0,2}(app|software|firmware|drivers?)|for (any )?updates",
    "ink": r"\bink\b|cartridge",
    "bank": r"(contact|ask|call|check with|reach out to) (\w+ )?(bank|card issuer)",
    "card": r"(re-?enter|updat|check|add)\w* (\w+ ){0,2}(card|payment) (details|information|again)",
    "other card": r"(different|another) (card|payment method)",
    "download": r"(?<!copy or )download",
    "line items": r"(review|check|compare)\w* (\w+ ){0,2}(invoice|bill|line|statement)",
    "provider": r"(contact|call|reach out to) (\w+ ){0,3}(support|service|provider|department|company|team)",
    "closer": r"closer|(different|another|central) (location|spot)",
    "pair again": r"unpair|forget (the|this)|pair\w* (\w+ ){0,2}again|re-?pair",
}
# Saying that something has failed is not offering it.
_LOOKS_BACK = re.compile(
    r"already|you('ve| have) (tried|checked|restarted|reset)|did(n't| not) (work|help)", re.I
)
SECTIONS = ("Customer", "Known issues", "Previous attempts", "Sentiment", "Resolution")


def fixes_in(text):
    return {name for name, pattern in FIXES.items() if re.search(pattern, text, re.IGNORECASE)}


def offered(reply):
    """The fixes in a reply, without its account of the case and the hand-off's list of attempts."""
    advice = re.sub(r"(?s)\*\*Customer\*\*.*\*\*Resolution\*\*\n[^\n]*|I have your case[^\n]*", "", reply)
    return fixes_in(" ".join(part for part in sentences(advice) if not _LOOKS_BACK.search(part)))


def with_cases(kairo, name, said):
    user, start = kairo.user(name), moment() - timedelta(weeks=len(said))
    return [
        user.chat(text, "support", at=start + timedelta(weeks=week)).text for week, text in enumerate(said)
    ]


def without_cases(kairo, name, said):
    """The same persona with the whole history in view, which is more than a new chat would give it."""
    turns = [("system", kairo.user(name).personas.get("support").instructions)]
    for text in said:
        turns.append(("user", text))
        turns.append(("assistant", kairo.model.complete(turns, max_tokens=REPLY_TOKENS).text))
    return [text for role, text in turns if role == "assistant"]


def main(limit, every):
    methods = [
        ("KAIRO", with_cases, CUSTOMERS[:limit]),
        ("The model alone", without_cases, CUSTOMERS[:limit][::every]),
    ]
    rows = []
    with scratch_kairo() as kairo:
        for method, converse, customers in methods:
            repeats, handoffs = [], 0
            for number, opening in enumerate(customers):
                replies = converse(kairo, f"customer {number}", [opening, *RETURNS])
                failed, repeated = fixes_in(opening), 0
                for reply in replies:
                    again = offered(reply) & failed
                    print(f"{method}, {number}, repeats {sorted(again)}: {reply!r}", flush=True)
                    repeated += bool(again)
                    failed |= offered(reply)
                repeats.append(repeated)
                handoffs += all(section in replies[-1] for section in SECTIONS)
            count = len(repeats)
            replied = f"{sum(repeats)} of {count * (1 + len(RETURNS))}"
            rows.append([method, replied, f"{sum(map(bool, repeats))} of {count}", f"{handoffs} of {count}"])
    print()
    print_table(
        ["", "Replies that repeat a failed fix", "Customers who got one", "Fifth reply has a hand-off"], rows
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--limit", type=int, default=len(CUSTOMERS), help="how many customers")
    parser.add_argument("--baseline-every", dest="every", type=int, default=1, help="only every Nth customer")
    main(**vars(parser.parse_args()))
