"""The instructor's pages and API."""

from fastapi import APIRouter

router = APIRouter()
