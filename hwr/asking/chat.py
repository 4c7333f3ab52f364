"""One question with a picture, put to a server that has OpenAI's chat interface."""

import base64
import textwrap
import time
from functools import cached_property
from typing import Any, NamedTuple

import httpx

from hwr.asking.address import KEY_VARIABLE, Address
from hwr.support.errors import InputError

PROMPT = (
    "Transcribe all the writing on this page exactly as it stands, in its own language. Keep the "
    "spelling, punctuation and abbreviations, and begin a new line wherever the page does. Give "
    "one column after another. Write [?] for a word that you cannot read. Answer with the "
    "transcript alone, without comments or Markdown."
)
MOST_TOKENS = 8_192
"""Room for a crowded page and some thinking. It also bounds the price of a model that loops."""
SECONDS_TO_ANSWER = 600.0
"""A laptop without a graphics card takes minutes."""
PAUSES = (2.0, 8.0, 30.0)
"""In seconds, before each further attempt, unless the server names its own."""

_LONGEST_PAUSE, _SECONDS_TO_CONNECT = 120.0, 15.0
_FAILURES_TO_GIVE_UP = 3
"""Pages in a row."""


class Answer(NamedTuple):
    text: str
    is_cut_off: bool = False


class NoAnswerError(InputError):
    """Its message never holds the key."""


class _PassingError(NoAnswerError):
    def __init__(self, cause: str, pause: float | None = None, is_costly: bool = False) -> None:
        super().__init__(cause)
        self.pause, self.is_costly = pause, is_costly


class Chat:
    """Threads may share one."""

    def __init__(self, address: Address) -> None:
        self.address, self._failures, self._last_cause = address, 0, ""
        self._limits: dict[str, int] = {"max_tokens": MOST_TOKENS, "temperature": 0}

    @cached_property
    def _key(self) -> str:
        return self.address.key()

    @property
    def has_given_up(self) -> bool:
        return self._failures >= _FAILURES_TO_GIVE_UP

    def ask(self, jpeg: bytes) -> Answer:
        if self.has_given_up:
            raise NoAnswerError(f"was not asked again, since it {self._last_cause}")
        try:
            answer = self._with_retries(jpeg)
        except NoAnswerError as error:
            cause = str(error).replace(self._key, "…") if self._key else str(error)
            self._failures, self._last_cause = self._failures + 1, textwrap.shorten(cause, 300)
            raise NoAnswerError(self._last_cause) from None
        self._failures = 0
        return answer

    def _with_retries(self, jpeg: bytes) -> Answer:
        """What may have been paid for, such as an answer that came too late, is repeated once."""
        was_costly = False
        for pause in PAUSES:
            try:
                return self._attempt(jpeg)
            except _PassingError as error:
                if (error.is_costly and was_costly) or (error.pause or 0) > _LONGEST_PAUSE:
                    raise
                was_costly |= error.is_costly
                time.sleep(pause if error.pause is None else error.pause)
        return self._attempt(jpeg)

    def _attempt(self, jpeg: bytes) -> Answer:
        limits = self._limits
        response = self._post(jpeg, limits)
        if response.status_code == 400 and "max_tokens" in limits and _names_a_limit(response.text):
            # OpenAI's reasoning models refuse both, while Ollama knows no other name.
            self._limits = {"max_completion_tokens": MOST_TOKENS}
            response = self._post(jpeg, self._limits)
        if not response.is_success:
            raise _refusal(response)
        try:
            choice = response.json()["choices"][0]
            text = _text(choice["message"].get("content"))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise NoAnswerError("answered, but not as a chat server does") from None
        if not text.strip():
            raise _PassingError("gave an empty answer", 0, is_costly=True)
        return Answer(text, choice.get("finish_reason") == "length")

    def _post(self, jpeg: bytes, limits: dict[str, int]) -> httpx.Response:
        picture = {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}
        content = [{"type": "image_url", "image_url": picture}, {"type": "text", "text": PROMPT}]
        body = {"model": self.address.model, "messages": [{"role": "user", "content": content}]}
        if not (self._key.isascii() and self._key.isprintable()):
            raise NoAnswerError("cannot be given its key, which has characters that no key has")
        try:
            # Neither a redirection nor, at home, a proxy may take the scan anywhere else.
            return httpx.post(
                f"{self.address.url}/chat/completions",
                json=body | limits,
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                timeout=httpx.Timeout(SECONDS_TO_ANSWER, connect=_SECONDS_TO_CONNECT),
                follow_redirects=False,
                trust_env=not self.address.is_at_home,
            )
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
            raise NoAnswerError(f"cannot be reached at {self.address.url} ({error})") from None
        except httpx.TimeoutException:
            raise _PassingError("did not answer in time", 0, is_costly=True) from None
        except httpx.HTTPError as error:
            raise _PassingError(f"broke off its answer ({error})", is_costly=True) from None


def _names_a_limit(message: str) -> bool:
    return "max_completion_tokens" in message or "temperature" in message


def _text(content: Any) -> str:
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    return str(content or "").encode(errors="replace").decode()


def _refusal(response: httpx.Response) -> NoAnswerError:
    status = response.status_code
    if status in (401, 403):  # Their messages repeat parts of the key.
        return NoAnswerError(f"wants a valid key, in {KEY_VARIABLE} or the keyring ({status})")
    try:
        error = response.json()["error"]
        said = error["message"] if isinstance(error, dict) else error
    except (ValueError, LookupError, TypeError):
        said = response.reason_phrase
    cause = f"answered {status}: {said}"
    if status in (408, 429) or status >= 500:
        pause = response.headers.get("retry-after", "")
        return _PassingError(cause, float(pause) if pause.isdecimal() else None)
    return NoAnswerError(cause)
