"""mem0's open-source interface, on Wellkept.

from wellkept.mem0 import Memory  # was: from mem0 import Memory
"""

from ._arguments import ValidationError
from ._memory import AsyncMemory, Memory

__all__ = ["AsyncMemory", "Memory", "ValidationError"]
