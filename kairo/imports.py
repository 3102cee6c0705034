"""LangChain takes a second to import, so it is imported where it is first used, and under this lock.

Its modules import one another in circles. Two threads that enter those at different places deadlock.
"""

import threading

LANGCHAIN = threading.RLock()
