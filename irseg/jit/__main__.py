"""Compile the kernels named as `module:function` into the cache."""

import pkgutil
import signal
import sys

from irseg.jit import entry

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # The parent reports an interrupt.
    for name in sys.argv[1:]:
        entry(pkgutil.resolve_name(name))
