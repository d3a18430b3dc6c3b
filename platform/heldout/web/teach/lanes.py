"""The instructor's slow work, kept off the threads that serve learners."""

from heldout.web.lanes import Lane

CHECKS = Lane("checks", threads=1)
FETCHES = Lane("fetches", threads=2)
REJUDGES = Lane("rejudges", threads=2)
