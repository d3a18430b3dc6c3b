"""The pages and API of courses."""

from fastapi import APIRouter

router = APIRouter()
