"""Reads a module and its files on the driver, for the Python workers."""

import contextlib
import os
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

from .. import _native
from ..errors import Error
from ..local import LoadRequest, LocalModule, read_module
from ..options import Options
from ..references import Reference, parse_reference
from ..session import is_remote

_SETTING_PREFIX = "spark.sparkwasm."
_EXECUTOR_KEY = re.compile(r"spark\.(master|task\.cpus|sparkwasm\.executorMemory|executor\.(pyspark\.)?\w+)")


@dataclass(frozen=True, repr=False)
class ModulePayload:
    """What is pickled for the workers."""

    request: LoadRequest = field(compare=False)
    #: The settings that size an executor.
    executor_conf: dict[str, str] = field(compare=False)
    id: uuid.UUID = field(default_factory=uuid.uuid4)


def read_payload(spark: SparkSession, reference: Reference, options: Options) -> ModulePayload:
    session_conf = {row.key: row.value for row in spark.sql("SET").collect()}
    cluster_conf = {} if is_remote(spark) else dict(spark.sparkContext.getConf().getAll())
    config_names = [key.removeprefix("config.") for key in options.host_options if key.startswith("config.")]
    # SET redacts this setting's value.
    pattern = spark.conf.get("spark.redaction.regex", None)
    request = LoadRequest(
        name=reference.module_name,
        component=_read_module(spark, reference, options),
        options=options,
        session=_filter_settings(session_conf),
        ceilings=_filter_settings(cluster_conf),
        secret_names=[name for name in config_names if pattern and re.search(pattern, name)],
    )
    files = {name: _read_file(spark, file) for name, file in options.file_references.items()}
    executor_conf = {key: value for key, value in (cluster_conf | session_conf).items() if _EXECUTOR_KEY.fullmatch(key)}
    return ModulePayload(request.with_files(files | options.file_contents), executor_conf)


@lru_cache(maxsize=8)
def load_payload(payload: ModulePayload) -> LocalModule:
    machine_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    allowance = _native.get_worker_memory_allowance(payload.executor_conf, machine_bytes, os.cpu_count() or 1)
    session = payload.request.session | {"executorMemory": str(allowance)}
    return LocalModule(replace(payload.request, session=session))


def broadcast_payload(spark: SparkSession, payload: ModulePayload) -> Callable[[], LocalModule]:
    """Returns a function that loads the module in a worker. Its UDFs share a broadcast, except on Spark Connect."""
    if is_remote(spark):
        return lambda: load_payload(payload)
    broadcast = spark.sparkContext.broadcast(payload)
    return lambda: load_payload(broadcast.value)


def _filter_settings(conf: dict[str, str]) -> dict[str, str]:
    return {key.removeprefix(_SETTING_PREFIX): value for key, value in conf.items() if key.startswith(_SETTING_PREFIX)}


def _read_module(spark: SparkSession, reference: Reference, options: Options) -> bytes:
    if reference.kind == "BareName":
        search_path = spark.conf.get(_SETTING_PREFIX + "path", None) or ""
        for directory in filter(None, map(str.strip, search_path.split(","))):
            with contextlib.suppress(Error):
                return _read_file(spark, parse_reference(f"{directory.rstrip('/')}/{reference.module_name}.wasm"))
        raise Error(f"cannot find module {reference.location}: it is in no directory of {_SETTING_PREFIX}path")
    return _read_file(spark, reference) if reference.kind == "Uri" else read_module(reference, options)


def _read_file(spark: SparkSession, file: Reference) -> bytes:
    """Spark's own reader has its credentials and file systems. A local file is on this machine, not an executor's."""
    if not file.has_scheme or file.location.startswith("file:"):
        return file.resolve_local_file().read_bytes()
    try:
        rows = spark.read.format("binaryFile").load(file.location).select("content").take(2)
    except AnalysisException as error:
        raise Error(f"cannot read {file.location}: {error}") from None
    if len(rows) != 1:
        raise Error(f"cannot read {file.location}: it is empty, or a directory")
    return bytes(rows[0][0])
