"""A messaging platform made of files: NAME.in is a message from NAME, and replies are added to NAME.out."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Any

from gateway.config import Platform, PlatformConfig
from gateway.platforms.base import BasePlatformAdapter, MessageEvent, SendResult
from hermes_constants import get_hermes_home


class MailboxAdapter(BasePlatformAdapter):
    def __init__(self, config: PlatformConfig) -> None:
        super().__init__(config, Platform("mailbox"))
        self.folder = Path(str(config.extra.get("folder") or get_hermes_home() / "mailbox")).expanduser()
        self.watcher: asyncio.Task[None] | None = None

    async def connect(self, *, is_reconnect: bool = False) -> bool:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.watcher = asyncio.create_task(self.watch())
        self._mark_connected()
        return True

    async def disconnect(self) -> None:
        if self.watcher:
            self.watcher.cancel()
        self._mark_disconnected()

    async def watch(self) -> None:
        try:
            while True:
                for file in sorted(self.folder.iterdir()):
                    # An empty file is still being written.
                    if file.suffix == ".in" and file.is_file() and file.stat().st_size:
                        await self.receive(file)
                await asyncio.sleep(0.1)
        except OSError as error:
            # The gateway then builds a new adapter, and connects that.
            self._set_fatal_error("folder_lost", str(error), retryable=True)
            await self._notify_fatal_error()

    async def receive(self, file: Path) -> None:
        data = file.read_bytes()
        file.unlink()
        # Windows PowerShell's ">" writes UTF-16.
        text = data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig", errors="replace")
        source = self.build_source(chat_id=file.stem, user_id=file.stem, user_name=file.stem)
        await self.handle_message(MessageEvent(text=text.strip(), source=source))

    async def send(self, chat_id: str, content: str, reply_to: str | None = None, metadata: Any = None) -> SendResult:
        try:
            with (self.folder / f"{Path(chat_id).name}.out").open("a", encoding="utf-8") as replies:
                replies.write(content + "\n")
        except OSError as error:
            return SendResult(success=False, error=str(error))
        return SendResult(success=True)

    async def get_chat_info(self, chat_id: str) -> dict[str, Any]:
        return {"name": chat_id, "type": "dm"}


def register(ctx: Any) -> None:
    ctx.register_platform(
        name="mailbox",
        label="Mailbox",
        adapter_factory=MailboxAdapter,
        check_fn=lambda: True,
        allowed_users_env="MAILBOX_ALLOWED_USERS",
        allow_all_env="MAILBOX_ALLOW_ALL_USERS",
    )
