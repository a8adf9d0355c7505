"""Who is asking: a student with a signed link, or staff with their secret."""

import hashlib
import hmac

from itsdangerous import BadData, TimestampSigner, URLSafeSerializer
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from grader.server.store import Link, Store

SESSION_SECONDS = 12 * 3600


class Links:
    def __init__(self, store: Store) -> None:
        self._signer = URLSafeSerializer(store.secret("links"), "link", signer_kwargs={"digest_method": hashlib.sha256})

    def url(self, base_url: str, link: Link) -> str:
        return f"{base_url.rstrip('/')}/s/{self._signer.dumps(link)}"

    def read(self, token: str) -> Link | None:
        try:
            return Link(*self._signer.loads(token))
        except BadData:
            return None


class Staff:
    """The secret is read each time, so that replacing it ends every session at once."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def _signer(self) -> TimestampSigner:
        return TimestampSigner(self._store.secret("staff"), "session", digest_method=hashlib.sha256)

    def is_secret(self, text: str) -> bool:
        return hmac.compare_digest(text.strip().encode(errors="replace"), self._store.secret("staff").encode())

    def new_session(self) -> str:
        return self._signer().sign("staff").decode()

    def is_session(self, cookie: str) -> bool:
        return self._signer().validate(cookie, SESSION_SECONDS)


class RateLimit:
    """So many requests a minute for each link, counted by this server alone."""

    def __init__(self, per_minute: int) -> None:
        self._limit = RateLimitItemPerMinute(per_minute)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def allows(self, link: Link) -> bool:
        return self._limiter.hit(self._limit, repr(link))
