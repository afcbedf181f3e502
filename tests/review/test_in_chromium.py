"""The pages in a real browser, served by the real command, with the source files deleted."""

import re
import shutil

from playwright.sync_api import expect

from benchmarks.browser import served
from tests.surveys import enrolled_project, photo, rows
from wildprint import Project
from wildprint.pipeline.simulate.survey import simulate_survey

AWKWARD = '<b>"NA"</b>, =1+1'
CONFIRMED = (
    "SELECT parse_filename(path, true), individual FROM sightings WHERE status = 'confirmed' AND path LIKE '%card%'"
)

_PRESS_TAKEN_OR_REFUSED = """shown =>
    document.querySelector('dialog') || document.querySelector('.comparison')?.dataset.shown !== shown
    || /Look again|Press N again/.test(document.querySelector('#toast').textContent)
"""


def run_and_wipe(project, card, visits):
    """Each visit is an animal and its shots, a second apart. Files are named ANIMAL-SHOT."""
    for hour, (animal, shots) in enumerate(visits):
        for shot in shots:
            photo(card / f"{animal}-{shot}.jpg", animal, shot, seconds=3600 * hour + shot, serial="CAM")
    project.run(card, cropped=True)
    shutil.rmtree(card)


def file_in_view(page):
    page.wait_for_selector("[data-shown]")
    return re.search(r"(\d-\d)\.jpg", page.inner_text(".ours"))[1]


def answer(page, key, name=None):
    """Presses a key until the next question shows: a page refuses it where the candidates have just changed."""
    shown = page.get_attribute("[data-shown]", "data-shown")
    while page.evaluate("document.querySelector('.comparison')?.dataset.shown") == shown:
        page.evaluate("document.querySelector('#toast').replaceChildren()")
        page.keyboard.press(key)
        page.wait_for_function(_PRESS_TAKEN_OR_REFUSED, arg=shown)
        if page.locator("dialog").count():
            type_in(page, name)
            page.wait_for_function(_PRESS_TAKEN_OR_REFUSED, arg=shown)


def type_in(page, text):
    page.fill("dialog input", text)
    page.keyboard.press("Enter")


def review_as(page, name):
    page.click("#reviewer")
    type_in(page, name)
    expect(page.locator("#reviewer")).to_have_text(name)
    expect(page.locator("dialog")).to_have_count(0)


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")
    expect(page.locator("#failures")).to_be_empty()


def go_to(page, name):
    page.click(f"nav a[href='#/{name}']")
    page.wait_for_selector(f"main[data-page='#/{name}']:not([inert])")


def click(page, label):
    page.get_by_role("button", name=label, exact=True).first.click()


def shows_as_text(page, selector):
    expect(page.locator(selector).filter(has_text=AWKWARD).first).to_be_visible()
    assert page.locator("b").count() == 0


def test_from_an_empty_project_through_new_confirm_merge_and_undo(page, tmp_path):
    project = Project.init(tmp_path / "project", profile="fast", timezone="UTC")
    with served(project.path) as address:
        page.goto(address)
        expect(page.locator(".empty")).to_contain_text("No sightings yet")
        run_and_wipe(project, tmp_path / "card", [(0, [0]), (0, [1]), (1, [0]), (1, [1])])

        files = {"0": [], "1": []}
        for _ in range(4):
            file = file_in_view(page)
            earlier = files[file[0]]
            if not earlier:
                answer(page, "Shift+N", AWKWARD if file[0] == "0" else "Bheem")
            elif file[0] == "0":
                shows_as_text(page, ".theirs h2")  # named a moment ago, and offered already
                answer(page, "c")
            else:
                answer(page, "n")  # a mistake, for the merge to mend
            earlier.append(file)
        saved(page)
        named = {"0-0": AWKWARD, "0-1": AWKWARD, **dict(zip(files["1"], ["Bheem", "ID-001"], strict=True))}
        assert dict(rows(project, CONFIRMED)) == named

        go_to(page, "individuals")
        shows_as_text(page, ".animal")
        page.click(".animal:has-text('ID-001')")
        click(page, "Merge into…")
        shows_as_text(page, ".choice")
        type_in(page, "bheem")
        expect(page.locator("h1")).to_have_text("Bheem")
        assert dict(rows(project, CONFIRMED)) == named | {"1-0": "Bheem", "1-1": "Bheem"}

        go_to(page, "history")
        shows_as_text(page, "td")
        page.locator("tr", has_text="Merged ID-001 into Bheem").get_by_role("button", name="Undo").click()
        expect(page.locator("s")).to_contain_text("Merged")
        assert dict(rows(project, CONFIRMED)) == named
        assert sorted(rows(project, "SELECT action, undone FROM decisions")) == [
            ("confirm", False),
            ("merge", True),
            *[("new", False)] * 3,
            ("undo", False),
        ]

        go_to(page, "individuals")
        page.locator(".animal", has_text=AWKWARD).click()
        shows_as_text(page, "h1")
        go_to(page, "overview")
        expect(page.get_by_label("Discovery curve")).to_contain_text("4 confirmed encounters")


def test_a_frame_left_out_an_undo_and_a_failure(page, tmp_path):
    project = enrolled_project(tmp_path, names=["Asha"])
    run_and_wipe(project, tmp_path / "card", [(0, [2, 3])])
    queue = "matched" if rows(project, "FROM encounters WHERE status = 'matched'") else "open"
    with served(project.path) as address:
        page.goto(f"{address}#/{queue}")
        page.wait_for_selector("[data-shown]")
        for key, drawing in (("w", "patches"), ("h", "stripes")):
            page.keyboard.press(key)
            page.wait_for_selector(f"[data-why={drawing}]")
        before = page.locator("canvas").last.evaluate("canvas => canvas.toDataURL()")
        page.locator("canvas").first.dblclick()
        assert page.locator("canvas").last.evaluate("canvas => canvas.toDataURL()") != before

        # The server's own refusal: Chromium can let a request slip past an intercept that was just set.
        review_as(page, "x" * 101)
        page.keyboard.press("c")
        expect(page.locator("#failures")).to_contain_text(re.compile("Not saved: Confirmed as Asha. .*100 characters"))
        expect(page.locator("#saving")).to_have_text("Failed")
        assert rows(project, "SELECT action FROM decisions") == [("enroll",)]
        click(page, "Dismiss")
        review_as(page, "Ranger")

        page.get_by_label("Include 0-3.jpg").click()
        answer(page, "c")
        saved(page)
        assert rows(
            project, "SELECT parse_filename(path, true), individual FROM sightings WHERE path LIKE '%card%' ORDER BY 1"
        ) == [
            ("0-2", "Asha"),
            ("0-3", None),
        ]
        page.keyboard.press("u")
        expect(page.locator(".frame")).to_have_count(2)
        saved(page)
        assert rows(project, "SELECT bool_and(undone) FROM decisions WHERE action IN ('confirm', 'reject')") == [
            (True,)
        ]


def test_a_proposal_is_accepted_and_its_individual_corrected(page, tmp_path):
    project = Project.init(tmp_path / "project", profile="fast")
    run_and_wipe(project, tmp_path / "card", [(0, [shot]) for shot in range(4)])

    def correct(label, then=lambda: None):
        page.locator(".encounter .thumbnail").first.click()
        stale = page.query_selector(".page")
        click(page, label)
        then()
        stale.wait_for_element_state("hidden")

    def draw_box():
        page.wait_for_function("() => document.querySelector('.boxing img')?.naturalWidth")
        area = page.locator(".boxing").bounding_box()
        page.mouse.move(area["x"] + area["width"] / 4, area["y"] + area["height"] / 4)
        page.mouse.down()
        page.mouse.move(area["x"] + 2 * area["width"], area["y"] + 2 * area["height"])
        page.mouse.up()
        click(page, "Save box")

    with served(project.path) as address:
        page.goto(f"{address}#/proposals")
        click(page, "Accept as new")
        expect(page.locator("#toast")).to_contain_text("New individual ID-001")
        assert len(rows(project, CONFIRMED)) >= 3

        page.goto(f"{address}#/individuals/ID-001")
        click(page, "Rename")
        type_in(page, "100% a/b #1")
        expect(page.locator("h1")).to_have_text("100% a/b #1")
        correct("Side…", lambda: click(page, "right"))
        correct("Box…", draw_box)
        assert rows(project, "SELECT side, round(x, 1) IN (0.2, 0.3), round(x + w, 2) FROM sightings WHERE w < 1") == [
            ("right", True, 1)
        ]
        correct("Split off…", lambda: type_in(page, "Other"))
        correct("Not an animal")
        click(page, "Link a flank or trail…")
        type_in(page, "Other")
        go_to(page, "set-aside")
        click(page, "Select all")
        click(page, "Restore")
        saved(page)
        actions = ["new", "rename", "side", "box", "split", "not-animal", "link", "restore"]
        assert rows(project, "SELECT list(action ORDER BY decision_id) FROM decisions") == [(actions,)]
        assert rows(project, "SELECT individual FROM individuals") == [("100% a/b #1",)]


def test_a_first_survey_starts_by_picking_its_species(page, tmp_path):
    project = Project.init(tmp_path / "project", profile="fast", species="Panthera tigris")
    project.run(simulate_survey(tmp_path).cards / "WP0003")
    with served(project.path) as address:
        page.goto(address)
        expect(page.locator("h1")).to_have_text("Which pictures show Panthera tigris?")
        picked = page.locator(".thumbnail").first
        sighting_id = picked.get_attribute("data-id")
        picked.click()
        click(page, "These are our species")
        page.wait_for_selector("main[data-page='#/proposals']")
        assert rows(project, "SELECT action, sighting_ids FROM decisions") == [("pick", [sighting_id])]
