"""The line under a reply that names its files. A model that sees one in its history invents the next."""

SOURCE, LOOKED_AT, EXCERPTS = "Source:", "Looked at:", "From excerpts across the whole of"


def citation(opening: str, rest: str) -> str:
    return f"*{opening} {rest}*"


def without_citation(reply: str) -> str:
    openings = tuple(f"*{opening} " for opening in (SOURCE, LOOKED_AT, EXCERPTS))
    return "\n\n".join(part for part in reply.split("\n\n") if not part.startswith(openings))
