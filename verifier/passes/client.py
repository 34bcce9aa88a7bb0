"""One question to one endpoint, with every way in which that fails turned into `NoAnswer`."""

import json
import re
import time
from typing import Any

import openai

from verifier.passes.question import Endpoint, NoAnswer, Question, Reply
from verifier.redaction import redact
from verifier.text import one_line, shorten

_RETRIES = 3  # The library backs off between them, and honours Retry-After.


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._takes_schema = True
        self._openai = openai.OpenAI(
            base_url=endpoint.base_url,
            api_key=endpoint.api_key or "none",
            timeout=endpoint.timeout,
            max_retries=_RETRIES,
        )

    def ask(self, question: Question) -> Reply:
        started = time.monotonic()
        body = self._post(question, with_schema=self._takes_schema)
        usage = body.get("usage") or {}
        spent_in, spent_out = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
        try:
            value = _value(body)
        except ValueError as fault:
            raise NoAnswer(self._safe(str(fault)), tokens=spent_in + spent_out) from fault
        return Reply(value, spent_in or question.estimated_tokens, spent_out, time.monotonic() - started)

    def _post(self, question: Question, *, with_schema: bool) -> dict[str, Any]:
        instructions = f"{question.instructions}\n\nAnswer with one JSON object of this schema:\n"
        request: dict[str, Any] = {
            "model": self._endpoint.model,
            "max_tokens": self._endpoint.max_output_tokens,
            "messages": [
                {"role": "system", "content": instructions + json.dumps(question.schema)},
                {"role": "user", "content": question.material},
            ],
        }
        if with_schema:
            request["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "a", "schema": question.schema},
            }
        try:
            body = json.loads(self._openai.chat.completions.with_raw_response.create(**request).content)
        except openai.APIStatusError as error:
            if with_schema and error.status_code in (400, 422) and re.search("response_format|schema", str(error)):
                self._takes_schema = False
                return self._post(question, with_schema=False)
            cause = self._safe(f"the server answered {error.status_code}: {error.message}")
            raise NoAnswer(cause, fatal=error.status_code in (401, 403)) from error
        except openai.APIConnectionError as error:
            raise NoAnswer(f"the server could not be reached: {error.message}") from error
        except ValueError as error:
            raise NoAnswer("the server's reply is not JSON") from error
        if not isinstance(body, dict):
            raise NoAnswer("the server's reply is not a JSON object")
        return body

    def _safe(self, cause: str) -> str:
        return shorten(one_line(redact(cause, filter(None, [self._endpoint.api_key]))), 300)


def _value(body: dict[str, Any]) -> dict[str, Any]:
    if body.get("error") or not body.get("choices"):
        raise ValueError(f"the server sent an error in place of an answer: {body.get('error')}")
    choice = body["choices"][0]
    message = choice.get("message") or {}
    if message.get("refusal") or choice.get("finish_reason") == "content_filter":
        raise ValueError("the model refused")
    if choice.get("finish_reason") == "length":
        raise ValueError("the reply was cut off at the length limit")
    content = str(message.get("content") or "").strip()
    if fence := re.search(r"^```\w*\n(.*)\n```$", content, re.DOTALL | re.MULTILINE):
        content = fence[1]
    try:
        value = json.loads(content)
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise ValueError("the model answered in prose, not in JSON")
    return value
