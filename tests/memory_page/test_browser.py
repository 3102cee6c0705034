"""One visit to the Memory page, since starting the app is what takes the time."""

import pytest
from playwright.sync_api import expect

from kairo.memory.records import Status
from tests.memory_page.helpers import conflict_of, memory_of

# Where a point of the chart is on the screen, found by the id that it carries.
FIND_POINT = """id => {
    const plot = document.querySelector('.js-plotly-plot');
    for (const trace of plot?.data ?? []) {
        const i = (trace.customdata ?? []).findIndex(data => data[1] === id);
        if (i < 0 || !plot._fullLayout || plot.closest('[data-stale=true]')) continue;
        const box = plot.getBoundingClientRect(), {xaxis, yaxis} = plot._fullLayout;
        return {x: box.x + xaxis._offset + xaxis.l2p(trace.x[i]), y: box.y + yaxis._offset + yaxis.l2p(trace.y[i])};
    }
}"""


@pytest.mark.browser
def test_a_user_corrects_their_memory_in_a_browser(maya, app, page):
    page.set_viewport_size({"width": 1400, "height": 1600})
    page.goto(f"{app.start().url}/memory?user={maya.id}")
    expect(page.get_by_text("This is a sample user")).to_be_visible()
    edit_a_memory(page, maya)
    settle_a_conflict_and_undo_it(page, maya)
    dismiss_a_reflection(page, maya)
    click_through_from_the_graph(page, maya)


def edit_a_memory(page, user):
    memory = memory_of(user, "fado")
    page.get_by_role("button", name=memory.text).click()
    drawer = page.get_by_role("dialog")
    drawer.get_by_role("button", name="Edit").click()
    drawer.get_by_label("Wording").fill("Fado costs $20 and *dinner* $35.")
    drawer.get_by_role("button", name="Save").click()
    expect(drawer).to_contain_text(f"Edited from “{memory.text}”")
    close_drawer(page)
    expect(page.get_by_role("button", name="Fado costs $20 and *dinner* $35.")).to_be_visible()
    assert user.memory.get(memory.id).text == "Fado costs $20 and *dinner* $35."


def settle_a_conflict_and_undo_it(page, user):
    conflict = conflict_of(user, "sardines")
    page.get_by_role("tab", name="Conflicts").click()
    card = page.locator(f".st-key-conflict-{conflict.id}")
    expect(card).to_contain_text("Sardines every Friday is a habit")
    card.get_by_role("button", name="Keep newer").click()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("1 conflict waits")
    assert user.memory.get(conflict.older.id).status is Status.SUPERSEDED
    card.get_by_role("button", name="Undo").click()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("2 conflicts wait")
    assert user.memory.get(conflict.older.id).status is Status.ACTIVE


def dismiss_a_reflection(page, user):
    reflection = user.reflections.all()[0]
    page.get_by_role("tab", name="Reflections").click()
    card = page.locator(f".st-key-reflection-{reflection.id}")
    card.get_by_role("button", name="Dismiss").click()
    expect(card).to_have_count(0)
    assert reflection.id not in [found.id for found in user.reflections.refresh()]


def click_through_from_the_graph(page, user):
    page.get_by_role("tab", name="Graph").click()
    for picked, expected in (
        (memory_of(user, "peanuts").id, "I need a quick dinner."),
        (conflict_of(user, "tram").id, "For the newer memory"),
    ):
        click_point(page, picked, lambda: expect(page.get_by_role("dialog")).to_be_visible(timeout=5000))
        expect(page.get_by_role("dialog")).to_contain_text(expected)
        close_drawer(page)
    learned = user.memory.add("Priya plays the tuba.")
    page.wait_for_function(FIND_POINT, arg=learned.id)
    centred = page.get_by_text("around “Priya”")
    click_point(page, "entity:priya", lambda: expect(centred).to_be_visible(timeout=5000))


def click_point(page, point, opened, tries=6):
    """Plotly takes a click only on a point that it has seen hovered, and may be redrawing meanwhile."""
    at = page.wait_for_function(FIND_POINT, arg=point).json_value()
    page.mouse.move(at["x"] - 3, at["y"])
    page.wait_for_timeout(300)
    page.mouse.click(at["x"], at["y"], delay=100)
    try:
        opened()
    except AssertionError:
        if tries == 1:
            raise
        click_point(page, point, opened, tries - 1)


def close_drawer(page):
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
