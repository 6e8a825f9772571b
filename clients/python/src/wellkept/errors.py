"""One exception for each of the API's error codes."""


class WellkeptError(Exception):
    """A refusal or a failure. Its text names the cause and the remedy."""

    code: str


class InvalidError(WellkeptError):
    """The request makes no sense as it stands."""

    code = "invalid"


class SensitiveError(WellkeptError):
    """The text holds a secret, and was not stored."""

    code = "sensitive"


class TooLargeError(WellkeptError):
    """A limit was passed; the message names it."""

    code = "too_large"


class NotFoundError(WellkeptError):
    """This space has nothing by that id, name or path."""

    code = "not_found"


class ConflictError(WellkeptError):
    """The request clashes with what is stored, such as a newer version."""

    code = "conflict"


class ForbiddenError(WellkeptError):
    """The caller's role, or the tenant's policy, does not allow it."""

    code = "forbidden"


class UnauthenticatedError(WellkeptError):
    """The token is missing, unknown or revoked."""

    code = "unauthenticated"


class RateLimitedError(WellkeptError):
    """There were too many requests, even after waiting."""

    code = "rate_limited"


class UnavailableError(WellkeptError):
    """The server or its store cannot be reached."""

    code = "unavailable"


class InternalError(WellkeptError):
    """A fault in Wellkept."""

    code = "internal"


_BY_CODE = {kind.code: kind for kind in WellkeptError.__subclasses__()}


def error_for(code: str, message: str) -> WellkeptError:
    """The exception for `code`, or the base class if the code is from a newer server."""
    error = _BY_CODE.get(code, WellkeptError)(message)
    error.code = code
    return error
