"""The text form of an interface, and the rules by which it may grow.

subject               it exists; the indented lines below are about it
  name(a, b=, *, c=)  a call: `=` marks what is optional, and what follows `*` is given by name
  name[a, b]          a list, which may grow at its end
  name{a, b}          a set, which may grow
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_LINE = re.compile(r"(.*?)([(\[{])(.*)[)\]}]")

# The lines about each subject.
Interface = dict[str, list[str]]


def call(name: str, parameters: Iterable[str]) -> str:
    return f"{name}({', '.join(parameters)})"


def sequence(name: str, items: Iterable[str]) -> str:
    return f"{name}[{', '.join(items)}]"


def unordered(name: str, items: Iterable[str]) -> str:
    return f"{name}{{{', '.join(sorted(set(items)))}}}"


def dump(interface: Interface) -> str:
    return "\n".join("\n  ".join([subject, *lines]) for subject, lines in interface.items())


def load(text: str) -> Interface:
    blocks = re.split(r"\n(?! )", re.sub(r"(?m)^#.*\n", "", text).strip())
    return {subject: lines for subject, *lines in (block.split("\n  ") for block in blocks)}


@dataclass(frozen=True)
class Parameters:
    positional: list[str]
    named: set[str]
    required: set[str]
    variadic: set[str]  # "*" and "**", whose names no caller uses

    @classmethod
    def read(cls, items: list[str]) -> "Parameters":
        names = [item.removesuffix("=") for item in items]
        plain = [name for name in names if name != "/" and not name.startswith("*")]
        star = next((place for place, name in enumerate(names) if name.startswith("*")), len(names))
        return cls(
            positional=[name for name in names[:star] if name != "/"],
            named=set(plain[names.index("/") :] if "/" in names else plain),
            required={name for name in plain if name in items},
            variadic={"*" * name.count("*") for name in names if name.startswith("*") and name != "*"},
        )


def call_breaks(old: Parameters, new: Parameters) -> Iterator[str]:
    yield from (f"lost {name}" for name in sorted((old.named - new.named) | (old.variadic - new.variadic)))
    yield from (f"now requires {name}" for name in sorted(new.required - old.required))
    # Before *args, even an optional newcomer takes a value that was meant for them.
    kept = new.positional if "*" in old.variadic else new.positional[: len(old.positional)]
    if kept != old.positional:
        yield f"takes ({', '.join(new.positional)}) by position, not ({', '.join(old.positional)})"


def entries(lines: list[str]) -> dict[tuple[str, str], list[str]]:
    found = (_LINE.fullmatch(line).groups() for line in lines)
    return {(name, bracket): items.split(", ") if items else [] for name, bracket, items in found}


def entry_breaks(bracket: str, old: list[str], new: list[str] | None) -> Iterator[str]:
    if bracket == "{":
        yield from (f"lost {item}" for item in old if item not in (new or ()))
    elif new is None:
        yield "is gone"
    elif bracket == "(":
        yield from call_breaks(Parameters.read(old), Parameters.read(new))
    elif new[: len(old)] != old:
        yield f"is [{', '.join(new)}], and must begin with [{', '.join(old)}]"


def breaks(released: Interface, present: Interface) -> list[str]:
    """What a caller of the released interface could trip over in the present one."""
    found = []
    for subject, lines in released.items():
        if subject not in present:
            found.append(f"{subject} is gone")
            continue
        now = entries(present[subject])
        for (name, bracket), old in entries(lines).items():
            faults = entry_breaks(bracket, old, now.get((name, bracket)))
            found += [f"{subject} {name} {fault}" for fault in faults]
    return found
