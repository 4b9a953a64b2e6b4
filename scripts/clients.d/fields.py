"""Prints the fields of each vendor's request, as its SDK has them."""

# mypy: disable-error-code="import-not-found"

import inspect
import json
import re

import botocore.session
from anthropic.types import message_create_params as messages
from anthropic.types.beta import message_create_params as beta_messages
from google.genai import models
from openai.types.chat import completion_create_params as chat
from openai.types.responses import response_create_params as responses


def of_gemini() -> list[str]:
    """Its type has options of the client's too, so this reads what the client makes of it."""
    source = inspect.getsource(models._GenerateContentConfig_to_mldev)
    places = re.findall(r"setv\(\s*(parent|to)_object,\s*\['(\w+)'\]", source)
    return ["contents", *(name if owner == "parent" else f"generationConfig.{name}" for owner, name in places)]


def of_converse() -> list[str]:
    members = botocore.session.Session().get_service_model("bedrock-runtime").operation_model("Converse").input_shape.members
    in_body = [name for name, shape in members.items() if "location" not in shape.serialization and name != "inferenceConfig"]
    return [*in_body, *(f"inferenceConfig.{name}" for name in members["inferenceConfig"].members)]


anthropics = messages.MessageCreateParamsStreaming.__annotations__ | beta_messages.MessageCreateParamsStreaming.__annotations__
fields = {
    "chat": list(chat.CompletionCreateParamsStreaming.__annotations__),
    "responses": list(responses.ResponseCreateParamsStreaming.__annotations__),
    "messages": list(anthropics),
    "gemini": of_gemini(),
    "converse": of_converse(),
}
print(json.dumps(fields))
