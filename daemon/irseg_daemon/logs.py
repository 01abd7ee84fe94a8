"""Log lines for journald or a terminal. An exception's message is left out: it may quote a peer."""

import logging
import os
import sys
import traceback
from typing import Any

log = logging.getLogger(__name__)

_SYSLOG_PRIORITIES = {"CRITICAL": 2, "ERROR": 3, "WARNING": 4, "INFO": 6, "DEBUG": 7}


class PlainFormatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:  # noqa: N802
        kind, _, frames = ei
        return "".join([*traceback.format_tb(frames), kind.__name__])


class JournalFormatter(PlainFormatter):
    """The journal adds the time and the name, and takes each line's priority from its prefix."""

    def format(self, record: logging.LogRecord) -> str:
        priority = _SYSLOG_PRIORITIES[record.levelname]
        return "\n".join(f"<{priority}>{line}" for line in super().format(record).splitlines())


def configure_logging() -> None:
    # A child of a service inherits the variable even when its standard error leads elsewhere.
    stream = os.fstat(sys.stderr.fileno())
    handler = logging.StreamHandler()
    if os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}":
        handler.setFormatter(JournalFormatter())
    else:
        layout = "%(asctime)s irsegd: %(levelname)s: %(message)s"
        handler.setFormatter(PlainFormatter(layout, "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(level=logging.INFO, handlers=[handler])


def log_loop_error(_: object, context: dict[str, Any]) -> None:
    """Stands in for asyncio's handler, which shows the arguments of the callback that failed."""
    log.error("a task or callback failed", exc_info=context.get("exception"))
