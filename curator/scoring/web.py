"""What every connection shares: the certificates that are trusted, and the user's proxy."""

import os
import ssl
import time
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import certifi
import httpx
import truststore

from curator.book.errors import CuratorError

C = TypeVar("C", httpx.Client, httpx.AsyncClient)
LONGEST_WAIT_SECONDS = 300.0


def open_client(kind: type[C], **options: Any) -> C:
    """It trusts the system's certificates too, where a company's proxy has its own."""
    trusted = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusted.load_verify_locations(os.environ.get("SSL_CERT_FILE") or certifi.where())
    try:
        return kind(verify=trusted, **options)
    except (ValueError, httpx.InvalidURL) as error:
        raise CuratorError(
            "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. "
            "Its address must start with http://, https:// or socks5://."
        ) from error


def retry_after(reply: httpx.Response) -> float | None:
    """The seconds that the reply asks us to wait, which it may give as a date."""
    text = reply.headers.get("retry-after", "").strip()
    try:
        seconds = int(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return None
    return min(max(seconds, 0), LONGEST_WAIT_SECONDS)
