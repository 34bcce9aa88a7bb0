"""kombu's broker in files. As shipped it can read a half-written message, which kills the worker."""

import os
import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: dict[str, Any], **kwargs: Any) -> None:  # type: ignore[override]
        name = f"{time.time_ns()}_{uuid.uuid4()}"
        unfinished = Path(self.data_folder_out) / f"{name}.tmp"
        try:
            unfinished.write_text(dumps(payload))  # type: ignore[no-untyped-call]
            os.replace(unfinished, unfinished.with_name(f"{name}.{queue}.msg"))
        finally:
            unfinished.unlink(missing_ok=True)


class Transport(filesystem.Transport):
    Channel = Channel
