"""A small term from roster to gradebook: staff in the browser, learners in both."""

import csv

from playwright.sync_api import expect

from support.browser import accessibility_faults, fill_in, overflows, write_code
from support.computers import Computer
from support.courses import TUNED, write_exam
from support.folders import edit_config, offset_by
from support.sites import PASSWORD, eventually

NAMES = ("Punctual", "Late", "Extended", "Prober", "Borderline", "Absent")
ROSTER = "Name;Student ID\r\n" + "".join(
    f"Élève {name};00{at}\r\n" for at, name in enumerate(NAMES)
)


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def inspect(page):
    assert accessibility_faults(page) == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert not overflows(page)
    page.set_viewport_size({"width": 1440, "height": 900})


def test_a_term_ends_in_the_grades_worked_out_by_hand(calendar, tmp_path, start_site, open_browser):
    exam = write_exam(tmp_path / "challenges" / "exam", points=20)
    live = start_site()
    teacher = live.instructor()

    # The course, its roster and one assignment.
    staff = open_browser(live, "teacher")
    staff.goto("/courses")
    inspect(staff)
    fill_in(staff, "Create the course", name="Regression", time_zone="America/Santiago")
    staff.get_by_role("link", name="New assignment").click()
    staff.select_option("[name=slug]", "exam")
    inspect(staff)
    dates = {"opens_at": "2027-03-01T09:00", "due_at": "2027-03-10T23:59"}
    fill_in(staff, "Assign", **dates, late_days="2", late_percent="25")
    expect(staff.locator("main")).to_contain_text("Due 10 Mar 2027, 23:59 America/Santiago")
    inspect(staff)
    staff.get_by_role("link", name="People").click()
    roster = {"name": "class.csv", "mimeType": "text/csv", "buffer": ROSTER.encode("utf-8-sig")}
    staff.set_input_files("[name=file]", roster)
    fill_in(staff, "Upload")
    expect(staff.locator("main")).to_contain_text("Added 6 learners")
    inspect(staff)
    links = {row[0].split()[1]: row[3] for row in downloaded(staff, "Claim links")[1:]}

    pages = {name: open_browser(live) for name in NAMES[:-1]}
    for name, page in pages.items():
        page.goto(links[name])
        fill_in(page, "Join the course", name=name, password=PASSWORD)
        expect(page.get_by_role("link", name="A line")).to_be_visible()

    def submit_from_a_terminal(name, code):
        computer = Computer(tmp_path / name)
        computer.run("login", live.url, typed=f"{name}\n{PASSWORD}\n")
        computer.pull("exam")
        computer.write("solution.py", code)
        return computer.run("submit").stdout

    # On these rows x + d scores 1 − d² visibly and 1 − d²/4 finally.
    page = pages["Punctual"]
    page.get_by_role("link", name="A line").click()
    write_code(page, offset_by(0.4))
    page.click("#submit")
    expect(page.locator("#submission .verdict")).to_contain_text("0.8400")
    submit_from_a_terminal("Prober", TUNED)
    submit_from_a_terminal("Borderline", offset_by(0.7))

    calendar.at("2027-03-11T10:00:00-03:00")
    assert "earns 75%" in submit_from_a_terminal("Late", offset_by(0.2))
    calendar.at("2027-03-12T10:00:00-03:00")
    submit_from_a_terminal("Extended", offset_by(0.3))
    staff.get_by_role("link", name="Gradebook").click()
    extended = staff.get_by_role("row", name="Élève Extended")
    extended.get_by_role("link", name="2 days late 10").click()
    inspect(staff)
    fill_in(staff, "Save the extension", due_at="2027-03-13T12:00")
    expect(staff.locator("main")).to_contain_text("by extension")

    # The target was too low: a rejudge takes Borderline's pass away.
    edit_config(exam, target=0.6)
    eventually(lambda: teacher.api("/challenges/exam/pending"))
    office = Computer(tmp_path / "office")
    office.use(live.url, teacher.token)
    assert "Borderline" in office.run("challenge", "rejudge", "exam", "--publish").stdout
    eventually(lambda: teacher.api("/challenges/exam")["target"] == 0.6)

    calendar.at("2027-03-15T12:00:00-03:00")  # the last late day of the extension
    page.goto("/courses/1")
    expect(page.get_by_role("link", name="Final ranks")).to_have_count(0)
    calendar.at("2027-03-15T12:00:01-03:00")
    page.reload()
    page.get_by_role("link", name="Final ranks").click()
    expect(page.locator("tbody tr")).to_have_text(
        [
            "1 Late Up 1 0.9900 0.9600",
            "2 Extended Up 1 0.9775 0.9100",
            "3 Punctual You Up 1 0.9600 0.8400",
            "4 Borderline Up 1 0.8775 0.5100",
            "5 Prober Down 4 0.0000 0.9999",
        ],
        use_inner_text=True,
    )
    inspect(page)

    staff.get_by_role("link", name="Gradebook").click()
    inspect(staff)
    exported = {row[0].split()[1]: float(row[5]) for row in downloaded(staff, "CSV for Canvas")[2:]}
    assert exported == {
        "Punctual": 20,
        "Late": 20 * 0.75,
        "Extended": 20,
        "Prober": 0,
        "Borderline": 0,
        "Absent": 0,
    }
