"""Sends a question to a model server, and turns every failure into `NoAnswer`."""

import json
import re
import time
from urllib.parse import urlsplit

import openai

from verifier.json_value import Json
from verifier.masking.redaction import redact
from verifier.passes.answer_trimming import trim_answer
from verifier.passes.question import Endpoint, ModelQuestion, ModelReply, NoAnswer, estimate_tokens
from verifier.readers import loose
from verifier.text import one_line, shorten, storable
from verifier.unencrypted import is_encrypted

_NO_SCHEMA = re.compile(r"(?i)response.format|schema|grammar|structured.output")
_SHORTEST_REAL_KEY = 12  # Local servers are given keys such as "test", and masking those would spoil true quotes.


class ModelClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._secrets = [secret for secret in (endpoint.api_key, urlsplit(endpoint.base_url).password) if secret]
        self._takes_schema = True
        self._length_field = "max_tokens"
        self._openai = openai.OpenAI(
            base_url=endpoint.base_url,
            api_key=endpoint.api_key.strip() or "none",
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,  # The library backs off between them, and honours Retry-After.
            # A redirect would carry source to a server that the operator did not name.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=is_encrypted(endpoint.base_url)),
        )

    def close(self) -> None:
        self._openai.close()

    def ask(self, question: ModelQuestion) -> ModelReply:
        started = time.monotonic()
        body = self._post(question, self._takes_schema, self._length_field)
        choice = loose.mapping(next(iter(loose.sequence(body.get("choices"))), None))
        if body.get("error") or choice.get("error") or not choice:
            error = body.get("error") or choice.get("error") or "it holds no choices"
            raise NoAnswer(self._safe_message(f"the server sent an error in place of an answer: {error}"), outage=True)
        content = _content(choice)
        usage = loose.mapping(body.get("usage"))
        input_tokens = _token_count(usage.get("prompt_tokens")) or question.input_tokens
        output_tokens = _token_count(usage.get("completion_tokens")) or estimate_tokens(len(content))
        try:
            value = _parse_answer(choice, content)
        except ValueError as fault:
            raise NoAnswer(str(fault), tokens=input_tokens + output_tokens) from fault
        secrets = [secret for secret in self._secrets if len(secret) >= _SHORTEST_REAL_KEY]
        answer = trim_answer(value, question.schema, question.material, secrets)
        return ModelReply(answer, input_tokens, output_tokens, time.monotonic() - started)

    def _post(self, question: ModelQuestion, with_schema: bool, length_field: str) -> dict[str, Json]:
        request: dict[str, object] = {
            "model": self._endpoint.model,
            length_field: self._endpoint.max_output_tokens,
            "messages": [
                {"role": "system", "content": question.system_message},
                {"role": "user", "content": question.material},
            ],
        }
        if with_schema:
            schema = {"name": "answer", "schema": question.schema}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        try:
            body = json.loads(self._openai.post("/chat/completions", body=request, cast_to=bytes))
        except openai.APIStatusError as error:
            status = error.status_code
            if with_schema and status in (400, 422, 500, 501) and _NO_SCHEMA.search(error.message):
                self._takes_schema = False
                return self._post(question, False, length_field)
            if status == 400 and length_field == "max_tokens" and "max_completion_tokens" in error.message:
                self._length_field = "max_completion_tokens"
                return self._post(question, with_schema, self._length_field)
            cause = self._safe_message(f"the server answered {status}: {_error_message(error)}")
            raise NoAnswer(cause, fatal=status in (401, 403), outage=status not in (400, 413, 422)) from error
        except openai.APITimeoutError as error:
            raise NoAnswer(f"the server did not answer within {self._endpoint.timeout:g} s", outage=True) from error
        except openai.OpenAIError as error:
            cause = self._safe_message(f"the server could not be reached: {error.__cause__ or error}")
            raise NoAnswer(cause, outage=True) from error
        except (ValueError, RecursionError) as error:
            raise NoAnswer("the server's reply is not JSON", outage=True) from error
        return loose.mapping(body)

    def _safe_message(self, cause: str) -> str:
        return shorten(one_line(storable(redact(cause, self._secrets))), 300)


def _error_message(error: openai.APIStatusError) -> str:
    return loose.text(loose.mapping(error.body).get("message")) or error.message


def _token_count(value: Json) -> int:
    return max(loose.integer(value) or 0, 0)


def _content(choice: dict[str, Json]) -> str:
    """Text, or a list of parts."""
    parts = loose.sequence(loose.mapping(choice.get("message")).get("content"))
    texts = (part.get("text") if type(part) is dict else part for part in parts)
    return "".join(text for text in texts if type(text) is str).strip()


def _parse_answer(choice: dict[str, Json], content: str) -> dict[str, Json]:
    if loose.mapping(choice.get("message")).get("refusal") or choice.get("finish_reason") == "content_filter":
        raise ValueError("the model refused")
    if choice.get("finish_reason") == "length":
        raise ValueError("the reply was cut off at the length limit")
    if content.startswith("<think>"):
        content = content.partition("</think>")[2].strip()
    if not content:
        raise ValueError("the reply is empty")
    # With several blocks, one may be an answer that the source dictated and the model only quoted.
    blocks = re.findall(r"(?ms)^```\w*[ \t\r]*\n(.*?)\n[ \t]*```[ \t\r]*$", content)
    if len(blocks) == 1 and not content.startswith("{"):
        content = blocks[0]
    try:
        value = json.loads(content, strict=False)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        broken = content.startswith(("{", "["))
        raise ValueError("the reply is not one whole JSON object" if broken else "the model answered in prose")
    return value
