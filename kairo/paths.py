"""Where the app's read-only files are, in a checkout and in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

APP_DIR = _PACKAGE / "_app" if (_PACKAGE / "_app" / "app.py").is_file() else _PACKAGE.parent
DATA_DIR = APP_DIR / "data"
PAGES_DIR = APP_DIR / "pages"
