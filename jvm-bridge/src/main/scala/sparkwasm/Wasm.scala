package sparkwasm

import org.apache.spark.sql.{Column, SparkSession}
import org.apache.spark.sql.sparkwasmshims.Shims._
import org.apache.spark.sql.sparkwasmshims.SparkCompatibility

import sparkwasm.api.{ColumnCalls, RegisteredModule, Registrations}
import sparkwasm.api.dispatcher.ClassNames
import sparkwasm.errors.WasmAnalysisException
import sparkwasm.module.Source

/** sparkwasm for Scala, Java and `spark._jvm`. */
object Wasm {

  /** Makes every function of a module a temporary function of the session. */
  def register(session: SparkSession, reference: String): WasmModule =
    register(session, reference, Map.empty[String, String])

  /** The options are `prefix`, `functions` (comma-separated), `sha256`, `config.NAME`, `files.NAME` and limits. */
  def register(session: SparkSession, reference: String, options: Map[String, String]): WasmModule = {
    SparkCompatibility.requirePrivateApi()
    new WasmModule(Registrations.register(session, Source.resolveModule(session, reference), options, Map.empty))
  }

  def register(session: SparkSession, reference: String, options: java.util.Map[String, String]): WasmModule =
    register(session, reference, options.asScala.toMap)

  /** Validates a module and writes it to storage atomically. Returns its SHA-256. */
  def upload(session: SparkSession, reference: String, destination: String): String =
    Registrations.upload(session, Source.resolveModule(session, reference), destination)

  /** The session's wasm functions, as JSON. */
  def functions(session: SparkSession): String = Registrations.listFunctions(session)

  /** Lets `registerJavaFunction` find classes of the form `wasm.MODULE.FUNCTION`. The extension does so too. */
  def enableClassNames(): Unit = {
    SparkCompatibility.requireReleaseLine()
    ClassNames.enable()
  }
}

/** A registered module. Its Columns keep this version, whatever is registered later. */
final class WasmModule private[sparkwasm] (registered: RegisteredModule) {
  def sha256: String = registered.module.sha256

  /** A call of a function, named with or without the registration's prefix. */
  @annotation.varargs
  def call(name: String, arguments: Column*): Column = {
    val builder = registered.findBuilder(name).getOrElse {
      throw new WasmAnalysisException(s"module $this was registered with no function `$name`")
    }
    ColumnCalls.createColumn(builder, arguments)
  }

  /** For the Python package. */
  def toJson: String = registered.toJson

  override def toString: String = registered.module.toString
}
