"""The figures of docs/recall.md, each beside its baseline from the same run.

python -m benchmarks DATA_FOLDER
"""

import sys
from pathlib import Path

from benchmarks import first_token, recall, scale

if len(sys.argv) != 2:
    sys.exit(__doc__)
recall.main(Path(sys.argv[1]))
scale.main(Path(sys.argv[1]))
first_token.main()
