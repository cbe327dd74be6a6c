"""Our own templates, compiled once and kept where Python keeps its own bytecode.

Compiling them anew would be a quarter of a command's time. Users' templates are never kept.
"""

import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

FOLDER = str(files("whyrank.templates"))


class Bytecode(jinja2.FileSystemBytecodeCache):
    def __init__(self, folder: str) -> None:
        name = f"{folder}.%s.jinja-{jinja2.__version__}.{sys.implementation.cache_tag}.pyc"
        super().__init__(str(Path(FOLDER, "__pycache__")), name)

    def dump_bytecode(self, bucket: Bucket) -> None:
        ours = bucket.code and bucket.code.co_filename.startswith(("whyrank/", FOLDER))
        if ours and not sys.dont_write_bytecode:
            with suppress(OSError):  # a read-only installation is only slower
                super().dump_bytecode(bucket)
