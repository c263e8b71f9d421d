"""The JSON API."""

from fastapi import APIRouter

from dicewright.web.api import campaigns, characters, play, seats

router = APIRouter(prefix="/api/v1")
for _part in (play, campaigns, seats, characters):
    router.include_router(_part.router)
