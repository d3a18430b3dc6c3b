"""Calls a site's JSON API, and turns whatever goes wrong into one line that says what to do."""

import gc
import re
import time
from typing import TYPE_CHECKING, Any

from heldout import errors
from heldout.cli.client.logins import Access, is_on_this_machine

if TYPE_CHECKING:
    from httpx2 import RequestError, Response

CONNECT_SECONDS = 10
ANSWER_SECONDS = 60
DOWNLOAD_SECONDS = 600  # the site writes a million rows out before it sends the first
RETRY_PAUSES = (0.1, 0.4, 1.5, 3, 5)  # together, long enough for a server to restart

_GATEWAY_FAILURES = (502, 503, 504)
_REFUSALS = {
    403: errors.ForbiddenError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    413: errors.TooLargeError,
}


class LostContactError(errors.UnavailableError):
    """No answer came, though the request may have arrived."""


class Api:
    """Follows no redirect, so a token or a password goes to its own site and nowhere else."""

    def __init__(self, access: Access) -> None:
        import httpx2

        self.access, self.url = access, access.url
        self._has_connected = False
        encrypted = self.url.startswith("https:")
        try:
            self._http = httpx2.Client(
                base_url=f"{self.url}/api/v1",
                headers={"authorization": f"Bearer {access.token}"} if access.token else {},
                verify=encrypted,  # loading certificates is slow, and plain HTTP uses none
                trust_env=encrypted or not is_on_this_machine(self.url),
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            raise errors.InvalidError(
                f"Cannot use this computer's proxy or certificate settings: {error}"
            ) from error
        gc.freeze()  # or Python sweeps every imported object at exit, a tenth of a command's time

    def require_token(self) -> "Api":
        if self.access.token is None:
            raise errors.NotSignedInError(
                f"You are not logged in. {self.access.remedy} "
                "Or set both HELDOUT_URL and HELDOUT_TOKEN."
            )
        return self

    def get(self, path: str, **params: object) -> Any:
        given = {name: value for name, value in params.items() if value is not None}
        return self.call("GET", path, params=given, repeatable=True)

    def download(self, path: str, media_type: str) -> bytes:
        response = self._send("GET", path, True, DOWNLOAD_SECONDS)
        if not response.headers.get("content-type", "").startswith(media_type):
            raise self._not_heldout(response)
        return response.content

    def call(
        self,
        method: str,
        path: str,
        *,
        repeatable: bool = False,
        seconds: float = ANSWER_SECONDS,
        **request: Any,
    ) -> Any:
        """A `repeatable` request does no harm twice, so it is sent again if no answer comes."""
        response = self._send(method, path, repeatable, seconds, **request)
        if response.status_code == 204:
            return None
        try:
            return response.json()
        except ValueError:
            raise self._not_heldout(response) from None

    def _send(
        self, method: str, path: str, repeatable: bool, seconds: float, **request: Any
    ) -> "Response":
        import httpx2

        timeout = httpx2.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        pauses = list(RETRY_PAUSES) if repeatable else []
        while True:
            try:
                response = self._http.request(method, path, timeout=timeout, **request)
            except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
                if not self._has_connected:
                    raise self._unreachable(error) from error
                cause = _cause(error)
            except httpx2.RequestError as error:
                cause = _cause(error)
                if isinstance(error, httpx2.TimeoutException):
                    del pauses[1:]  # each such try takes a minute or more
            else:
                self._has_connected = True
                if response.is_success:
                    return response
                if response.status_code not in _GATEWAY_FAILURES or _detail(response):
                    raise self._refusal(response)
                cause = f"HTTP {response.status_code}"
            self._has_connected = True
            if not pauses:
                raise LostContactError(f"No answer came from {self.url} ({cause}). Try again soon.")
            time.sleep(pauses.pop(0))

    def _unreachable(self, error: "RequestError") -> errors.HeldoutError:
        cause, advice = _cause(error), "Check the address, your network and that the site is up."
        if "certificate" in cause.lower():
            advice = "If your institution signs its own, set SSL_CERT_FILE to its CA file."
        elif "[SSL" in cause:
            advice = "If the site has no TLS, its address starts with http://."
        return errors.UnavailableError(f"Cannot reach {self.url} ({cause}). {advice}")

    def _refusal(self, response: "Response") -> errors.HeldoutError:
        status, detail = response.status_code, _detail(response)
        if response.has_redirect_location:
            return errors.InvalidError(
                f"{self.url} redirects to {response.headers['location'][:200]}, which was not "
                "followed. If the site has moved, run `heldout login` with its new address."
            )
        if status >= 500:
            return errors.UnavailableError(
                detail or f"{self.url} failed (HTTP {status}). Try again, or tell whoever runs it."
            )
        if status == 413 and not detail:
            detail = f"A proxy in front of {self.url} refuses an upload this large."
        if not detail:
            return self._not_heldout(response)
        if status == 401:
            return errors.NotSignedInError(f"{detail} {self.access.remedy}")
        if status == 404 and detail.startswith("There is no challenge"):
            detail += " `heldout list` shows them all."
        return _REFUSALS.get(status, errors.InvalidError)(detail)

    def _not_heldout(self, response: "Response") -> errors.HeldoutError:
        return errors.InvalidError(
            f"{self.url} does not answer as a Heldout site does (HTTP {response.status_code}). "
            "Check the address, and whether your network wants you to sign in."
        )


def challenge_path(slug: str) -> str:
    """Near misses such as `Noisy quadratic` go through, so that the site can suggest a slug."""
    if not re.fullmatch(r"\w[\w -]{0,199}", slug):
        raise errors.InvalidError(f"{slug!r} is not a challenge's slug. `heldout list` shows them.")
    return f"/challenges/{slug}"


def _detail(response: "Response") -> str:
    try:
        return str(response.json()["detail"])
    except (ValueError, KeyError, TypeError):
        return ""


def _cause(error: Exception) -> str:
    text = re.sub(r"^\[(Errno|WinError) -?\d+\] | \(_ssl.c:\d+\)", "", str(error))
    return text.rstrip(".") or type(error).__name__
