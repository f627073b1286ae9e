"""Talks to the server, and tells a fault of one sentence from an outage."""

import os
from collections import Counter
from collections.abc import Sequence
from ipaddress import ip_address
from multiprocessing.pool import ThreadPool
from threading import Event, Lock
from typing import Any, NamedTuple, cast
from urllib.parse import urlsplit

import openai
from pydantic import BaseModel, Field, ValidationError

from simp_core.errors import InputError, JobError
from simp_core.options import origin_of
from simp_core.systems.endpoint.prompt import Prompt, Question, estimate_tokens

KEY_VARIABLE = "OPENAI_API_KEY"
REQUESTS_AT_ONCE = 8
# The library waits for as long as Retry-After says, and otherwise from half a second up to eight.
RETRIES = 8
TIMEOUT_SECONDS = 120.0
_LONGEST_CAUSE = 300
# A server that cannot answer this is at fault, and not the sentence that it was asked before.
_PROBE = Question("The office is open.")


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class Reply(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[Reply] = Field(min_length=1)
    usage: _Usage | None = None


class Failure(NamedTuple):
    """A request that got no answer, even after its retries. `status` is that of HTTP, if there was one."""

    cause: str
    status: int | None = None


class Client:
    """The key is read by the process that asks, so that it is never part of what processes share."""

    def __init__(self, url: str, model: str, prompt: Prompt) -> None:
        self._url, self._model, self._prompt = url, model, prompt
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a line break or another character that no key has")
        try:
            self._openai = _library_client(url, self._key)
        except Exception as error:
            # The errors for a bad host name, proxy or certificate file share no narrower class.
            cause = self._without_secrets(error)
            raise InputError(f"the endpoint {origin_of(url)} cannot be used: {cause}") from None
        self._usage: Counter[str] = Counter()
        self._lock = Lock()

    def ask(self, questions: Sequence[Question]) -> list[Reply | Failure]:
        """Gives an outcome for each question. An outage raises, and no further question is sent."""
        stopped = Event()

        def ask_one(question: Question) -> Reply | Failure:
            if stopped.is_set():
                return Failure("not asked")
            try:
                return self._ask(question)
            except Exception:
                stopped.set()
                raise

        # Python would wait at exit for an executor's threads, and so for every retry of a silent server.
        with ThreadPool(REQUESTS_AT_ONCE) as pool:
            return list(pool.imap(ask_one, questions))

    def take_usage(self) -> dict[str, int]:
        with self._lock:
            usage, self._usage = self._usage, Counter()
        return dict(usage)

    def _ask(self, question: Question) -> Reply | Failure:
        outcome = self._request(self._openai, question)
        if isinstance(outcome, Reply):
            return outcome
        if outcome.status != 429:
            probe = self._request(self._openai.with_options(max_retries=0), _PROBE)
            if isinstance(probe, Reply):
                return outcome
        if outcome.status and outcome.status < 500 and outcome.status not in (408, 409, 429):
            raise InputError(f"{outcome.cause}; check --endpoint, --model and {KEY_VARIABLE}")
        raise JobError(f"{outcome.cause}; run the same command again when it is back")

    def _request(self, client: openai.OpenAI, question: Question) -> Reply | Failure:
        try:
            response = client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=cast(Any, self._prompt.messages(question)),
                temperature=0,
                max_tokens=32 + 3 * estimate_tokens(question.sentence),
            )
            completion = _Completion.model_validate_json(response.content)
        except openai.APIStatusError as error:
            # A server that refuses a key may quote a part of it.
            said = "" if error.status_code in (401, 403) else f": {self._without_secrets(error.body)}"
            return self._failure(f"answered {error.status_code}{said}", error.status_code)
        except openai.APITimeoutError:
            return self._failure("did not answer in time")
        except openai.APIConnectionError:
            return self._failure("cannot be reached")
        except UnicodeEncodeError:
            return self._failure("cannot be sent text that is not valid Unicode")
        except ValidationError:
            return self._failure("sent something that is no chat completion")
        with self._lock:
            self._usage["requests"] += 1
            self._usage.update(completion.usage.model_dump(exclude_none=True) if completion.usage else {})
        return completion.choices[0]

    def _failure(self, what: str, status: int | None = None) -> Failure:
        return Failure(f"the endpoint {origin_of(self._url)} {what}", status)

    def _without_secrets(self, body: object) -> str:
        """Gives the server's message without the key, and without the URL's path, which may hold one."""
        message = str(body.get("message", body) if isinstance(body, dict) else body or "no message")
        parts = [part for part in self._url.split("/")[3:] if len(part) > len("v1")]
        for secret in filter(None, [self._key, *parts]):
            message = message.replace(secret, "***")
        return " ".join(message.split())[:_LONGEST_CAUSE]


def _library_client(url: str, key: str) -> openai.OpenAI:
    """No redirect takes the text to another address, and no proxy takes local text off the machine."""
    direct = {origin_of(url): None} if _is_this_machine(urlsplit(url).hostname or "") else {}
    return openai.OpenAI(
        base_url=url,
        api_key=key or "none",
        max_retries=RETRIES,
        timeout=openai.Timeout(TIMEOUT_SECONDS, connect=10),
        http_client=openai.DefaultHttpxClient(follow_redirects=False, mounts=direct),
    )


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
