"""Who the client is, and whom it trusts."""

from __future__ import annotations

import base64
import os
import re
import ssl
from collections.abc import Callable


def authorizer(
    user: str | None, password: str, token: str | Callable[[], str] | None
) -> Callable[[], str] | None:
    """Returns what gives the Authorization of each request."""
    if token is None:
        return None if user is None else _always(_basic(user, password))
    if user is not None or password:
        raise ValueError("Give a user or a token, not both")
    return _always(_bearer(token)) if isinstance(token, str) else lambda: _bearer(token())


def trust(
    ca_file: str | os.PathLike[str] | None, context: ssl.SSLContext | None
) -> ssl.SSLContext | None:
    if ca_file is None:
        return context
    if context is not None:
        raise ValueError("Give a ca_file or an ssl_context, not both")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        raise ValueError(f"Cannot read certificates from {ca_file}: {error}") from error
    return context


def _always(value: str) -> Callable[[], str]:
    return lambda: value


def _basic(user: str, password: str) -> str:
    if ":" in user:
        raise ValueError("A user's name cannot have a colon")
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def _bearer(token: str) -> str:
    # http.client would refuse it too, but quote it.
    if not re.fullmatch("[!-~]+", token.strip()):
        raise ValueError("A token must be one word of ASCII, without 'Bearer'")
    return f"Bearer {token.strip()}"
