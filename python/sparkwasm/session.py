"""Adds the jar to a Spark session."""

import os
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from . import assets, spark_errors
from .errors import Error

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Builder = TypeVar("Builder")

EXTENSION = "sparkwasm.Extensions"
ISOLATION = "spark.sql.artifact.isolation.enabled"

_attached: "weakref.WeakSet[SparkSession]" = weakref.WeakSet()


def configure(builder: Builder) -> Builder:
    """Makes a session builder add the jar and the extension to those that it, or Spark's own settings, name."""
    configured: Any = builder
    get_or_create = configured.getOrCreate

    # Only when the session is made are all the other jars and extensions known.
    def get_or_create_with_jar() -> Any:
        configured.config(map=_create_settings(configured._options))
        spark = get_or_create()
        (spark_errors.install_for_connect if is_remote(spark) else spark_errors.install_for_classic)()
        return spark

    configured.getOrCreate = get_or_create_with_jar
    return builder


def attach(spark: "SparkSession") -> None:
    """Adds the jar to a running session that lacks it, and lets `registerJavaFunction` find `wasm.MODULE.FUNCTION`."""
    if is_remote(spark):
        raise Error(f"a Spark Connect client cannot add the jar: start the server with it, and with {EXTENSION}")
    if spark in _attached:
        return
    session: Any = spark._jsparkSession
    jvm: Any = spark._jvm
    jar = assets.find_jar(spark.version)
    if _load_in_driver(jvm, jar) and jar.name not in (spark.sparkContext.getConf().get("spark.jars") or ""):
        # The tasks of an isolated session fetch only that session's jars. A notebook server may have made one.
        if not spark.version.startswith("3.") and str(spark.conf.get(ISOLATION)).lower() == "true":
            session.addArtifact(str(jar))
        else:
            session.sessionState().resourceLoader().addJar(jar.as_uri())
    jvm.sparkwasm.Wasm.enableClassNames()
    spark_errors.install_for_classic()
    _attached.add(spark)


def is_remote(spark: "SparkSession") -> bool:
    return ".connect." in type(spark).__module__


def _create_settings(options: dict[str, Any]) -> dict[str, str]:
    """The jars and extensions of a session, including sparkwasm's."""
    import pyspark

    remote = options.get("spark.remote") or os.environ.get("SPARK_REMOTE", "")
    if remote.startswith("sc://"):
        return {}
    jar = assets.find_jar(pyspark.__version__)
    jvm: Any = pyspark.SparkContext._jvm
    # PySpark must start the JVM of a local Connect server itself.
    if jvm is None and not remote and options.get("spark.api.mode") != "connect":
        # A builder's `spark.jars` would replace what the launcher makes of --jars, packages and spark-defaults.conf.
        pyspark.SparkContext._ensure_initialized(conf=pyspark.SparkConf().setAll(list(options.items())))
        jvm = pyspark.SparkContext._jvm

    def merge_list(key: str, own_value: str) -> str:
        lists = [jvm and jvm.System.getProperty(key), options.get(key), own_value]
        values = [value.strip() for listed in lists for value in (listed or "").split(",") if value.strip()]
        # The launcher rewrites a builder's paths, and Spark identifies jars by name.
        by_name: dict[str, str] = {}
        for value in values:
            by_name.setdefault(os.path.basename(value), value)
        return ",".join(by_name.values())

    settings = {"spark.sql.extensions": merge_list("spark.sql.extensions", EXTENSION)}
    if jvm is None or _load_in_driver(jvm, jar):
        settings["spark.jars"] = merge_list("spark.jars", jar.as_uri())
    return settings


def _load_in_driver(jvm: Any, jar: Path) -> bool:
    """Returns whether the driver uses this jar, rather than one that the cluster was started with."""
    loader = jvm.Thread.currentThread().getContextClassLoader()
    resource = loader.getResource("sparkwasm/Wasm.class")
    url = jvm.java.io.File(str(jar)).toURI().toURL()
    if resource is not None:
        return url.getPath() in resource.getPath()
    # Spark's own loader of user jars is the parent of any that a session has added.
    outermost = None
    while loader is not None:
        if jvm.Class.forName("org.apache.spark.util.MutableURLClassLoader").isInstance(loader):
            outermost = loader
        loader = loader.getParent()
    if outermost is None:
        raise Error(f"this driver cannot load a jar while it runs; start it with --jars {jar}")
    outermost.addURL(url)
    return True
