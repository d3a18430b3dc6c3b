"""The pages that learners and visitors use."""

from fastapi import APIRouter

router = APIRouter()
