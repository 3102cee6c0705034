from kairo.conflicts.records import ConflictKind, Finding
from kairo.conflicts.store import ConflictStore


def memory_of(user, words):
    [found] = [memory for memory in user.memory.all() if words in memory.text]
    return found


def conflict_of(user, words):
    [found] = [conflict for conflict in user.conflicts.all() if words in conflict.newer.text]
    return found


def clash(user, older, newer, kind=ConflictKind.NEW_VALUE):
    return ConflictStore(user.memories).add(older, newer, Finding(kind, "They differ."), None)


def plain(markdown):
    return markdown.replace("\\", "").replace("\u2060", "")


def words_on(page):
    shown = [
        *page.markdown,
        *page.caption,
        *page.text,
        *page.subheader,
        *page.warning,
        *page.info,
        *page.error,
    ]
    return plain("\n".join([*(element.value for element in shown), *(b.label for b in page.button)]))


def listed(page, place="list"):
    return [plain(button.label) for button in page.button if (button.key or "").startswith(f"open-{place}-")]


def field(widgets, label):
    return next(widget for widget in widgets if plain(widget.label).startswith(label))


def press(page, label):
    next(button for button in page.button if plain(button.label) == label).click().run()
    assert not page.exception
    return page
