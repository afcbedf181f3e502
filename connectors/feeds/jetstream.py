"""Follows a NATS JetStream subject whose messages name files. A message is acknowledged after its commit."""

import asyncio
import logging
import time
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, unquote, urlsplit

from wildprint.connectors.credentials import without_credentials
from wildprint.connectors.feeds.feed import Arrival, Feed, Inbox, back_off_s
from wildprint.connectors.feeds.messages import AllowedPaths, RefusedMessage, named_file
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.keys import key_of

if TYPE_CHECKING:
    from nats.aio.client import Client
    from nats.aio.msg import Msg
    from nats.js import JetStreamContext

SCHEMES = ("nats://", "tls://")
MESSAGES_HELD = 1024
ACK_WAIT_S = 10  # so long after a watch is killed, its messages are delivered again
FETCH_S = 1
MOST_DELIVERIES = 36  # about a day of back-off
NEW_STREAM_KEEPS_S = 30 * 86_400

logger = logging.getLogger(__name__)
logging.getLogger("nats").setLevel(logging.CRITICAL)


class JetStreamFeed(Feed):
    def __init__(self, url: str, reader: str, allowed: AllowedPaths) -> None:
        super().__init__(without_credentials(url))
        if find_spec("nats") is None:
            raise WildprintError("reading nats:// needs nats-py: pip install 'wildprint[nats]'")
        try:
            parts = urlsplit(url)
            self._server = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{'' if parts.port else ':4222'}"
            self._subject = unquote(parts.path.strip("/"))
            options = {name: values[-1] for name, values in parse_qs(parts.query).items()}
            if (
                not parts.hostname
                or len(self._subject.split()) != 1
                or "@" in parts.path + parts.query + parts.fragment
            ):
                raise ValueError
            if options.keys() - {"consumer"} or "@" in parts.path + parts.query + parts.fragment:
                raise ValueError
        except ValueError:
            raise WildprintError(
                f"{self.name} is not of the form nats://[USER:PASSWORD@]HOST[:PORT]/SUBJECT[?consumer=NAME]"
            ) from None
        user, self._password = unquote(parts.username or "") or None, unquote(parts.password or "") or None
        self._user, self._token = user if self._password else None, None if self._password else user
        self._consumer = options.get("consumer", f"wildprint-{key_of(reader, self._subject)}")
        self._allowed = allowed

    def _follow(self, inbox: Inbox) -> None:
        asyncio.run(self._connected(inbox))

    async def _connected(self, inbox: Inbox) -> None:
        """One connection. The broker delivers again whatever is left unacknowledged when it breaks."""
        from nats.aio.client import Client

        async def give_up(error: Exception) -> None:
            if not client.is_connected:
                raise error

        client = Client()
        session = _Session()
        keeping = asyncio.create_task(session.keep_held())
        try:
            await client.connect(
                self._server,
                user=self._user,
                password=self._password,
                token=self._token,
                error_cb=give_up,
                allow_reconnect=False,
                ping_interval=20,
            )
            await self._fetch(client, session, inbox)
        finally:
            keeping.cancel()
            with suppress(Exception):  # the connection may be gone
                await session.hand_back()
                await client.flush(2)
            with suppress(Exception):
                await client.close()

    async def _fetch(self, client: "Client", session: "_Session", inbox: Inbox) -> None:
        subscription = await self._subscribe(client.jetstream())
        checked = 0.0
        while not self.stopping.is_set():
            if time.monotonic() > checked + ACK_WAIT_S:  # a deleted consumer looks like a quiet one
                self.backlog, checked = (await subscription.consumer_info()).num_pending or 0, time.monotonic()
                self._reached()
            if not client.is_connected:
                raise ConnectionError("the connection to the broker broke")
            if len(session.held) >= MESSAGES_HELD:
                await asyncio.sleep(0.05)
                continue
            # A fetch of several waits for its time-out where fewer come, so ask only for what is known to be there.
            wanted = max(1, min(self.backlog, MESSAGES_HELD - len(session.held), 256))
            try:
                messages = await subscription.fetch(wanted, FETCH_S)
            except TimeoutError:
                self.backlog = 0
                continue
            self.backlog = messages[-1].metadata.num_pending if messages else 0
            session.held |= {message.reply: message for message in messages}
            await asyncio.to_thread(self._offer, messages, session, inbox)

    async def _subscribe(self, jetstream: "JetStreamContext") -> "JetStreamContext.PullSubscription":
        from nats.js.api import ConsumerConfig
        from nats.js.errors import NotFoundError

        try:
            stream = await jetstream.find_stream_name_by_subject(self._subject)
        except NotFoundError:
            stream = f"wildprint-{key_of(self._subject)}"
            await jetstream.add_stream(name=stream, subjects=[self._subject], max_age=NEW_STREAM_KEEPS_S)
            logger.info("stream created", extra={"source": self.name, "stream": stream})
        # No limit on the broker's side: messages that wait for another try would count towards it, and stall the rest.
        config = ConsumerConfig(ack_wait=ACK_WAIT_S, max_ack_pending=-1)
        return await jetstream.pull_subscribe(self._subject, self._consumer, stream, config)

    def _offer(self, messages: list["Msg"], session: "_Session", inbox: Inbox) -> None:
        reachable = True
        for message in messages:
            settle = partial(session.settle, message)
            try:
                if not reachable:
                    settle(False)
                elif file := named_file(message.data, self._allowed):
                    inbox.put(Arrival(file, settle, closed=True))
                else:
                    settle(True)
            except OSError as error:
                logger.warning("file out of reach", extra={"source": self.name, "reason": str(error)})
                reachable = False
                settle(False)
            except WildprintError as error:
                place = {"source": self.name, "sequence": message.metadata.sequence.stream}
                logger.warning("message refused", extra={**place, "reason": str(error)})
                settle(isinstance(error, RefusedMessage))


class _Session:
    """The messages of one connection that have no answer yet."""

    def __init__(self) -> None:
        self.held: dict[str, Msg] = {}
        self._loop = asyncio.get_running_loop()
        self._answering: set[asyncio.Task[None]] = set()

    def settle(self, message: "Msg", done: bool) -> None:
        """From any thread."""
        with suppress(RuntimeError):  # the connection has ended
            self._loop.call_soon_threadsafe(self._start_answer, message, done)

    async def keep_held(self) -> None:
        with suppress(Exception):
            while True:
                await asyncio.sleep(ACK_WAIT_S / 3)
                for message in list(self.held.values()):
                    await message.in_progress()

    async def hand_back(self) -> None:
        await asyncio.sleep(0)
        await asyncio.gather(*self._answering)
        for message in list(self.held.values()):
            await message.nak()

    def _start_answer(self, message: "Msg", done: bool) -> None:
        if self.held.pop(message.reply, None):
            task = self._loop.create_task(self._answer(message, done))
            self._answering.add(task)
            task.add_done_callback(self._answering.discard)

    async def _answer(self, message: "Msg", done: bool) -> None:
        deliveries = message.metadata.num_delivered
        with suppress(Exception):
            if done:
                await message.ack()
            elif deliveries < MOST_DELIVERIES:
                await message.nak(back_off_s(deliveries))
            else:
                logger.warning("message given up", extra={"text": message.data.decode(errors="replace")})
                await message.term()
