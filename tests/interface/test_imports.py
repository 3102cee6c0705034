import subprocess
import sys

from tests.interface.test_boundaries import ROOT

# The reading of a file is held up inside LangChain's imports while the prompt's thread enters them.
_BOTH_AT_ONCE = """
import sys, threading, time
from concurrent.futures import ThreadPoolExecutor
from kairo.chat.turn import _template
from kairo.files.documents import read_document

inside = threading.Event()

def hold_up(event, arguments):
    if event == "import" and arguments[0] == "langchain_core.callbacks.manager" and not inside.is_set():
        inside.set()
        time.sleep(2)

sys.addaudithook(hold_up)
with ThreadPoolExecutor() as pool:
    reading = pool.submit(read_document, b"Bees hum.", "bees.txt")
    assert inside.wait(60)
    _template()
    reading.result()
"""


def test_a_file_can_be_read_while_the_first_prompt_is_built():
    run = subprocess.run([sys.executable, "-c", _BOTH_AT_ONCE], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
