"""Chinese segmentation for search engines."""

from irseg.engine import Engine
from irseg.errors import InputError, IrsegError, ModelError

__version__ = "0.1.0"
__all__ = ["Engine", "InputError", "IrsegError", "ModelError"]
