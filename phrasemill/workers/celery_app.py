"""The Celery configuration that workers and their callers share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from celery import Celery
from celery.exceptions import BackendError
from kombu.exceptions import OperationalError
from redis import RedisError

from phrasemill.core.errors import OptionError, TransientError, without_secrets
from phrasemill.index.location import Location

RUN_TASK = "phrasemill.run"
TAG_IDS = "phrasemill.tag"
_SOCKET_SECONDS = 10


def queue_name(location: Location) -> str:
    """The index's own queue, so that several indexes can share a broker."""
    return f"phrasemill.{location.short_name}"


def create_app(broker: str, location: Location) -> Celery:
    """Configures a Celery application, and checks that the broker answers."""
    if not broker.startswith(("redis://", "rediss://")):
        raise OptionError(
            "--broker takes a Redis URL such as redis://localhost:6379/0, "
            f"not {without_secrets(broker)!r}."
        )
    if broker.startswith("rediss://") and "ssl_cert_reqs" not in broker:
        broker += f"{'&' if '?' in broker else '?'}ssl_cert_reqs=required"
    # Celery lets these override its arguments, and they would be another application's.
    for name in (
        "BROKER_URL",
        "BROKER_READ_URL",
        "BROKER_WRITE_URL",
        "RESULT_BACKEND",
        "CONFIG_MODULE",
    ):
        os.environ.pop(f"CELERY_{name}", None)
    app = Celery("phrasemill", broker=broker, backend=broker, set_as_current=False, fixups=[])
    app.conf.update(
        task_default_queue=queue_name(location),
        accept_content=["json"],
        # The caller sends a lost task again, and a repeated one does no harm.
        task_acks_late=True,
        worker_redirect_stdouts=False,
        worker_prefetch_multiplier=1,
        worker_proc_alive_timeout=120,
        # Apart from any other Celery application on this broker.
        control_exchange="phrasemill",
        result_expires=3600,
        result_backend_transport_options={
            "global_keyprefix": "phrasemill:",
            "retry_policy": {"max_retries": 3},
        },
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={
            "socket_connect_timeout": _SOCKET_SECONDS,
            "socket_timeout": _SOCKET_SECONDS,
            # Under the usual names, each application's workers requeue the others' tasks.
            "unacked_key": "phrasemill:unacked",
            "unacked_index_key": "phrasemill:unacked_index",
            "unacked_mutex_key": "phrasemill:unacked_mutex",
        },
        redis_socket_connect_timeout=_SOCKET_SECONDS,
        redis_socket_timeout=_SOCKET_SECONDS,
    )
    try:
        with plain_broker_errors(broker):
            app.backend.client.ping()
    except ValueError:
        raise OptionError(f"{without_secrets(broker)} is not a valid Redis URL.") from None
    return app


@contextmanager
def plain_broker_errors(broker: str) -> Iterator[None]:
    try:
        yield
    except (RedisError, OperationalError, BackendError) as error:
        cause = str(error).rstrip(".")
        raise TransientError(
            f"Cannot reach the broker at {without_secrets(broker)}: {cause}."
        ) from error
