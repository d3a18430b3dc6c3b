"""Reads a class list, as typed or as Canvas and Moodle export it, into a course."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import col, select

from heldout.errors import InvalidError, TooLargeError
from heldout.records import members
from heldout.records.accounts import name_key
from heldout.records.course_tables import Member
from heldout.records.tables import User
from heldout.services import access
from heldout.services.site import Site
from heldout.tables.cells import Cells, read_cells
from heldout.tables.names import listed
from heldout.tables.options import ReadOptions

MAX_ROSTER_ROWS = 20_000
MAX_ROSTER_BYTES = 20 << 20
MAX_CELL_LENGTH = 200

# The headings that each detail goes by, best first.
HEADINGS = {
    "name": ("name", "full name", "student", "student name", "learner"),
    "first": ("first name", "given name"),
    "last": ("last name", "surname", "family name"),
    "email": ("email", "email address", "mail"),
    "student_id": ("student id", "sis user id", "id number", "student number", "id"),
    "login": ("login", "sis login id", "username", "login id"),
    "section": ("section", "group", "groups"),
}
DETAILS = ("name", "email", "student_id", "login", "section")
IDENTIFIERS = ("student_id", "email", "login")
CANVAS_FILLERS = ("Points Possible", "Student, Test")

Details = dict[str, str]


@dataclass(frozen=True)
class RosterResult:
    added: int
    known: int
    notes: list[str]


def import_roster(
    site: Site, user: User, course_id: int, content: bytes, file: str
) -> RosterResult:
    """All of it or nothing. The same file again adds nobody, and no file drops anybody."""
    with site.database.read() as session:
        access.find_instructors_seat(session, user, course_id)
    rows, notes = read_roster(content, file)
    with site.database.write() as session:
        members.hold_course(session, course_id)
        listed_before = select(Member).where(Member.course_id == course_id, col(Member.on_roster))
        matches = _match(rows, session.exec(listed_before).all(), file)
        pseudonyms = members.pseudonyms_in_use(session, course_id)
        for number, details in rows.items():
            member = matches.get(number)
            if member is None:
                pseudonyms.add(pseudonym := members.new_pseudonym(pseudonyms))
                secret = secrets.token_urlsafe(24)
                member = Member(
                    course_id=course_id,
                    name="",
                    pseudonym=pseudonym,
                    on_roster=True,
                    claim_secret=secret,
                )
                session.add(member)
            member.sqlmodel_update({key: value for key, value in details.items() if value})
    return RosterResult(len(rows) - len(matches), len(matches), notes)


def read_roster(content: bytes, file: str) -> tuple[dict[int, Details], list[str]]:
    """Each person's details by row number, and notes on what was left out."""
    likely = tuple(heading for headings in HEADINGS.values() for heading in headings)
    cells = read_cells(content, file, ReadOptions(likely_names=likely))
    if len(cells) > MAX_ROSTER_ROWS:
        raise TooLargeError(f"{file} has {len(cells):,} rows; the limit is {MAX_ROSTER_ROWS:,}.")
    columns, notes = _columns(cells), [str(note) for note in cells.notes]
    rows: dict[int, Details] = {}
    for number, row in cells.rows():
        found = defaultdict(
            str, {key: " ".join(row[name].split()) for key, name in columns.items()}
        )
        # Beside a first name, a column called "name" holds the surname.
        parts = (
            [found["first"], found["last"] or found["name"]]
            if "first" in columns
            else [found["name"] or found["last"]]
        )
        name = " ".join(filter(None, parts))
        details = {key: found[key] for key in DETAILS} | {"name": name}
        details["name"] = name or found["email"] or found["login"] or found["student_id"]
        if name in CANVAS_FILLERS or not details["name"]:
            notes.append(f"{file}, row {number}: left out, as it names no learner.")
        elif max(map(len, details.values())) > MAX_CELL_LENGTH:
            raise InvalidError(
                f"{file}, row {number}: a cell has over {MAX_CELL_LENGTH} characters."
            )
        else:
            rows[number] = details
    _require_distinct(rows, file)
    return rows, notes


def _columns(cells: Cells) -> dict[str, str]:
    """By detail, the column that holds it."""
    by_letters = {_letters(name): name for name in reversed(cells.names)}
    columns = {
        detail: by_letters[_letters(heading)]
        for detail, headings in HEADINGS.items()
        for heading in reversed(headings)
        if _letters(heading) in by_letters
    }
    if not columns.keys() - {"section"}:
        raise InvalidError(
            f"{cells.file} needs a column called Name, Email, Login or Student ID in its first "
            f"row. Its columns are {listed(cells.names)}."
        )
    return columns


def _letters(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.casefold()))


def _identities(details: Details) -> list[tuple[str, str]]:
    """A name identifies only someone who has nothing better."""
    return [(key, name_key(details[key])) for key in IDENTIFIERS if details[key]] or [
        ("name", name_key(details["name"]))
    ]


def _require_distinct(rows: dict[int, Details], file: str) -> None:
    seen: dict[tuple[str, str], int] = {}
    for number, details in rows.items():
        for identity in _identities(details):
            if (first := seen.setdefault(identity, number)) != number:
                raise InvalidError(
                    f"{file}, rows {first} and {number}: both have the "
                    f"{identity[0].replace('_', ' ')} {details[identity[0]]}. Delete one, or tell "
                    "them apart by email or student id."
                )


def _match(rows: dict[int, Details], known: Sequence[Member], file: str) -> dict[int, Member]:
    """By row number, the member from an earlier upload that it describes."""
    by_identity = {identity: each for each in known for identity in _identities(each.model_dump())}
    by_name: defaultdict[str, list[Member]] = defaultdict(list)
    for each in known:
        by_name[name_key(each.name)].append(each)
    matches: dict[int, Member] = {}
    rows_by_member: dict[int, int] = {}
    for number, details in rows.items():
        found = [by_identity[each] for each in _identities(details) if each in by_identity]
        # A namesake is the same person unless an identifier that both have says otherwise.
        found = found or [
            each
            for each in by_name[name_key(details["name"])]
            if not any(details[key] and getattr(each, key) for key in IDENTIFIERS)
        ]
        if not found:
            continue
        member = found[0]
        if (
            any(each is not member for each in found)
            or rows_by_member.setdefault(member.id, number) != number
        ):
            raise InvalidError(
                f"{file}, row {number}: it is unclear whether this is the {member.name} who is in "
                "the course. Use the same email or student id as in the earlier roster."
            )
        matches[number] = member
    return matches
