"""The shapes of requests, for checking them and for the OpenAPI document."""

from functools import cache
from typing import Annotated, Any

from fastapi import Body, FastAPI
from pydantic import BaseModel, ConfigDict, Field

from dicewright.support.files import MAX_FILE_BYTES
from dicewright.table import Command, commands_of
from dicewright.table.registry import GAMES

Name = Annotated[str, Field(min_length=1, max_length=100)]
FileText = Annotated[str, Field(max_length=MAX_FILE_BYTES)]
Seq = Annotated[int, Field(ge=0, le=2**53)]
# The table reads a command itself, since its models depend on the campaign's game.
AnyCommand = Annotated[dict[str, Any], Body(title="Command")]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


def sends(media_types: str, description: str) -> dict[int | str, dict[str, Any]]:
    content: dict[str, Any] = {media_type: {} for media_type in media_types.split()}
    return {200: {"description": description, "content": content}}


def takes_file(description: str) -> dict[str, Any]:
    content = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    return {"requestBody": {"description": description, "required": True, "content": content}}


@cache
def describe(game: str) -> dict[str, dict[str, Any]]:
    """All that a form needs to know of each of a game's commands."""
    return {
        name: {
            "who": model.spec.who,
            "topic": model.spec.topic,
            "main": model.spec.positional.split(),
            "previews": model.spec.previews,
            "schema": model.model_json_schema(),
        }
        for name, model in commands_of(game).items()
    }


def document_commands(app: FastAPI) -> None:
    """Add every command to the OpenAPI document, when it is first asked for."""
    plain = app.openapi

    @cache
    def openapi() -> dict[str, Any]:
        document = plain()
        models = dict.fromkeys(model for game in GAMES for model in commands_of(game).values())
        document["components"]["schemas"]["Command"] = {"anyOf": [*map(_tagged, models)]}
        for methods in document["paths"].values():
            body = methods.get("post", {}).get("requestBody", {}).get("content", {})
            if body.get("application/json", {}).get("schema", {}).get("title") == "Command":
                body["application/json"]["schema"] = {"$ref": "#/components/schemas/Command"}
        return document

    app.openapi = openapi  # type: ignore[method-assign]


def _tagged(model: type[Command]) -> dict[str, Any]:
    schema = model.model_json_schema()
    games = [game for game in GAMES if model in commands_of(game).values()]
    return schema | {
        "title": f"{model.spec.name} ({', '.join(games)})",
        "properties": {"command": {"const": model.spec.name}, **schema["properties"]},
        "required": ["command", *schema.get("required", ())],
    }
