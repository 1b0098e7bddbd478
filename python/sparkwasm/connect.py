"""Requests to a Spark Connect server, where `sparkwasm.api.connect` handles them."""

import json
import uuid
from dataclasses import replace
from typing import TYPE_CHECKING

from . import spark_errors
from .errors import Error
from .local import read_module
from .module import Json
from .options import Options, parse_options, to_jvm_options
from .references import Reference
from .session import EXTENSION

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

#: The server's `ConnectRequest.ProtocolVersion`.
PROTOCOL_VERSION = 1


def register(spark: "SparkSession", reference: Reference, options: Options) -> str:
    """A plain path is on the client's disk, so its bytes are attached. The server reads everything else."""
    attachments = _attach_module(reference, options)
    server_files = {name: file for name, file in options.file_references.items() if file.has_scheme}
    for name in options.file_references.keys() - server_files.keys():
        attachments[f"file:{name}"] = options.file_references[name].resolve_local_file().read_bytes()
    attachments |= {f"file:{name}": contents for name, contents in options.file_contents.items()}
    jvm_options = to_jvm_options(replace(options, file_references=server_files))
    request = {"type": "register", "reference": reference.location, "options": jvm_options}
    return _send_request(spark, request, attachments)


def upload(spark: "SparkSession", reference: Reference, destination: Reference) -> str:
    # To `register`, the same text would mean a file on the client.
    if not destination.has_scheme:
        raise Error(
            f"from a Spark Connect client, upload to a URI; file://{destination.location} would be on the server's disk"
        )
    request = {"type": "upload", "reference": reference.location, "destination": destination.location}
    return _send_request(spark, request, _attach_module(reference, parse_options()))


def list_functions(spark: "SparkSession") -> str:
    return _send_request(spark, {"type": "listFunctions"}, {})


def _attach_module(reference: Reference, options: Options) -> dict[str, bytes]:
    return {"module": read_module(reference, options)} if reference.kind == "LocalPath" else {}


def _send_request(spark: "SparkSession", request: Json, attachments: dict[str, bytes]) -> str:
    from pyspark.errors import AnalysisException

    if EXTENSION not in (spark.conf.get("spark.sql.extensions", None) or ""):
        raise Error(
            f"the Spark Connect server must be started with the sparkwasm jar and spark.sql.extensions={EXTENSION}; "
            'where it cannot be, register with engine="python"'
        )
    spark_errors.install_for_connect()
    view_name, class_name = f"sparkwasm_{uuid.uuid4().hex}", f"sparkwasm:request:{PROTOCOL_VERSION}"
    rows = [("request", json.dumps(request).encode()), *attachments.items()]
    spark.createDataFrame(rows, "name string, bytes binary").createTempView(view_name)
    try:
        return str(spark.sql(f"CREATE TEMPORARY FUNCTION {view_name} AS '{class_name}'").collect()[0][0])
    except AnalysisException as error:
        # A server whose extension does not recognise the statement leaves it to Spark, which cannot load the class.
        if class_name not in str(error):
            raise
        raise Error(
            "the Spark Connect server does not recognise sparkwasm's requests: this client's sparkwasm is newer than "
            "the server's, or the extension did not load; upgrade the server's jar, and check its log"
        ) from error
    finally:
        spark.catalog.dropTempView(view_name)
