"""Stands in for `_ssl`, so that `ssl` imports and clients can configure it. The host does any real TLS."""

import os
from typing import Any, NoReturn, Self

from .places import STDLIB

# urllib3 refuses to load unless this names a recent OpenSSL.
OPENSSL_VERSION = "OpenSSL 3.0.0 (a stand-in that encrypts nothing)"
OPENSSL_VERSION_INFO = _OPENSSL_API_VERSION = (3, 0, 0, 0, 0)
OPENSSL_VERSION_NUMBER = 0x30000000
_DEFAULT_CIPHERS = "DEFAULT"

HAS_SNI = HAS_ECDH = HAS_ALPN = HAS_TLSv1_2 = HAS_TLSv1_3 = True
HAS_NPN = HAS_SSLv2 = HAS_SSLv3 = HAS_TLSv1 = HAS_TLSv1_1 = HAS_PSK = HAS_PHA = HAS_TLS_UNIQUE = False
PROTOCOL_TLS, PROTOCOL_TLSv1, PROTOCOL_TLSv1_1, PROTOCOL_TLSv1_2 = 2, 3, 4, 5
PROTOCOL_TLS_CLIENT, PROTOCOL_TLS_SERVER = 16, 17
PROTO_MINIMUM_SUPPORTED, PROTO_MAXIMUM_SUPPORTED = -2, -1
PROTO_SSLv3, PROTO_TLSv1, PROTO_TLSv1_1, PROTO_TLSv1_2, PROTO_TLSv1_3 = range(0x300, 0x305)
CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED = range(3)
VERIFY_DEFAULT, VERIFY_CRL_CHECK_LEAF, VERIFY_CRL_CHECK_CHAIN = 0, 0x4, 0xC
VERIFY_X509_STRICT, VERIFY_X509_TRUSTED_FIRST, VERIFY_X509_PARTIAL_CHAIN = 0x20, 0x8000, 0x80000
OP_NO_SSLv2, OP_LEGACY_SERVER_CONNECT, OP_IGNORE_UNEXPECTED_EOF, OP_NO_TICKET = 0, 0x4, 0x80, 0x4000
OP_NO_COMPRESSION, OP_NO_RENEGOTIATION, OP_ALL = 0x20000, 0x40000000, 0x80000050
OP_NO_SSLv3, OP_NO_TLSv1, OP_NO_TLSv1_2, OP_NO_TLSv1_1, OP_NO_TLSv1_3 = (1 << bit for bit in range(25, 30))
SSL_ERROR_SSL, SSL_ERROR_WANT_READ, SSL_ERROR_WANT_WRITE = 1, 2, 3
SSL_ERROR_SYSCALL, SSL_ERROR_ZERO_RETURN, SSL_ERROR_EOF = 5, 6, 8
ALERT_DESCRIPTION_HANDSHAKE_FAILURE = 40
HOSTFLAG_NEVER_CHECK_SUBJECT = 0x20
ENCODING_PEM, ENCODING_DER = 1, 2


class SSLError(OSError):
    pass


class SSLCertVerificationError(SSLError, ValueError):
    pass


SSLZeroReturnError, SSLWantReadError, SSLWantWriteError, SSLSyscallError, SSLEOFError = (
    type(f"SSL{name}Error", (SSLError,), {}) for name in ("ZeroReturn", "WantRead", "WantWrite", "Syscall", "EOF")
)


class MemoryBIO:
    pass


class SSLSession:
    pass


def _setting(name: str, default: object) -> property:
    """`ssl.SSLContext` reaches these through their descriptors."""
    key = f"_setting_{name}"
    return property(lambda self: vars(self).get(key, default), lambda self, value: vars(self).update({key: value}))


class _SSLContext:
    protocol = _setting("protocol", PROTOCOL_TLS_CLIENT)
    options = _setting("options", OP_ALL)
    verify_mode = _setting("verify_mode", CERT_REQUIRED)
    verify_flags = _setting("verify_flags", VERIFY_DEFAULT)
    minimum_version = _setting("minimum_version", PROTO_TLSv1_2)
    maximum_version = _setting("maximum_version", PROTO_MAXIMUM_SUPPORTED)
    _host_flags = _setting("host_flags", 0)
    _msg_callback = _setting("msg_callback", None)
    check_hostname, post_handshake_auth, keylog_filename = True, False, None

    def __new__(cls, protocol: int) -> Self:
        context = super().__new__(cls)
        vars(context)["_setting_protocol"] = protocol
        return context

    def set_ciphers(self, *_: Any, **__: Any) -> None:
        """No connection will use it."""

    load_verify_locations = load_cert_chain = set_default_verify_paths = _set_alpn_protocols = set_ciphers

    def _wrap_socket(self, *_: Any, **__: Any) -> NoReturn:
        raise SSLError("there is no TLS in the sandbox; use urllib, requests or httpx, whose requests the host takes")

    _wrap_bio = _wrap_socket


def txt2obj(text: str, name: bool = False) -> tuple[int, str, str, str]:
    return 0, text, text, text


def get_default_verify_paths() -> tuple[str, str, str, str]:
    # Among the bundled files, so that looking there is no attempt on the host's.
    return "SSL_CERT_FILE", f"{STDLIB}/ssl.py", "SSL_CERT_DIR", STDLIB


def nid2obj(number: int) -> NoReturn:
    raise ValueError(f"unknown NID {number}")


def RAND_status() -> bool:
    return True


def RAND_add(*_: Any) -> None:
    """The host supplies all randomness."""


RAND_bytes = os.urandom
