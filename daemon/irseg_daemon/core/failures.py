"""What a peer is told when its request fails."""

import logging
import traceback

import irseg
from irseg_protocol import InternalError, InvalidParamsError, ServiceError
from irseg_protocol.limits import MAX_REPLY_BYTES

log = logging.getLogger(__name__)


def for_peer(error: Exception) -> ServiceError:
    """Decide whose fault an error was.

    The result is a new error with no traceback or cause, since those hold the request's memory.
    """
    if isinstance(error, ServiceError):
        return type(error)(str(error))
    if isinstance(error, irseg.InputError):
        return InvalidParamsError(str(error))
    # An exception's message may quote the user's text, so only its type and place are logged.
    place = "".join(traceback.format_tb(error.__traceback__))
    log.error("a request failed with %s\n%s", type(error).__name__, place)
    return InternalError("the daemon failed on this request; its log has the details")


def check_reply_size(size: int) -> None:
    if size > MAX_REPLY_BYTES:
        raise InvalidParamsError(
            f"the reply would be over the limit of {MAX_REPLY_BYTES >> 20} MiB; "
            "send less text at a time, or send it as a stream"
        )
