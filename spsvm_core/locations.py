"""Where the dashboard's files are: inside the package when installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
APP_DIR = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
DATASETS_DIR = APP_DIR / "datasets"
FOLDER_VARIABLE = "SPSVM_DATA_DIR"  # in place of the user's folders for data and caches
START_FILE_VARIABLE = "SPSVM_START_FILE"  # how the command names a file to the dashboard
