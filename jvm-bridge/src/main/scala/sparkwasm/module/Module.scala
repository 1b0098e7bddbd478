package sparkwasm.module

import java.util.UUID

import org.apache.spark.sql.SparkSession

import sparkwasm.errors.WasmAnalysisException
import sparkwasm.errors.WasmAnalysisException.convertHostErrors
import sparkwasm.jni.{AliasedFunction, Description, Host, LoadRequest, Overload, Variant}

/** A module that the driver has read, validated and broadcast. */
final class Module private (val location: String, val description: Description, val registration: Registration) {
  def sha256: String = description.sha256

  def functionNames: Seq[String] = description.functions.map(_.name).distinct

  def getOverloads(name: String): Seq[Overload] = {
    val overloads = description.functions.filter(_.name.equalsIgnoreCase(name.trim))
    if (overloads.isEmpty) throw createUnknownFunctionError(name)
    overloads
  }

  /** Each function under its alias, and then the `try_` and `_result` variants. */
  def listVariants(aliasesByName: Seq[(String, String)]): Seq[Variant] =
    Host.listVariants(aliasesByName.map { case (name, alias) =>
      val overload = getOverloads(name).head
      AliasedFunction(overload.name, alias, overload.kind)
    })

  def createUnknownFunctionError(name: String): WasmAnalysisException =
    new WasmAnalysisException(s"module $this has no function `$name`, only: ${functionNames.mkString(", ")}")

  override def toString: String = registration.toString
}

private[sparkwasm] object Module {
  private val FileOptionPrefix = "files."

  /** `inlineFiles` came with the request. The options give the locations of any others. */
  def load(
      session: SparkSession,
      source: Source,
      options: Map[String, String],
      inlineFiles: Map[String, Source]
  ): Module = {
    val (id, payload) = (UUID.randomUUID.toString, readPayload(session, source, options, inlineFiles))
    val description = describePayload(id, payload)
    val broadcast = session.sparkContext.broadcast(payload)
    val registration = new Registration(id, description.label, description.fingerprint, broadcast)
    new Module(source.location, description, registration)
  }

  def describe(session: SparkSession, source: Source): Description =
    describePayload(UUID.randomUUID.toString, readPayload(session, source, Map.empty, Map.empty))

  private def readPayload(
      session: SparkSession,
      source: Source,
      options: Map[String, String],
      inlineFiles: Map[String, Source]
  ): Registration.Payload = convertHostErrors {
    val (fileOptions, hostOptions) = options.partition { case (key, _) => key.startsWith(FileOptionPrefix) }
    val storedFiles = fileOptions.map { case (key, location) =>
      key.stripPrefix(FileOptionPrefix) -> Source.resolveFile(session, location)
    }
    val (fileNames, files) = (storedFiles ++ inlineFiles).toList.unzip
    val (sessionSettings, secretNames) =
      (Settings.getSessionSettings(session), Settings.findSecretNames(session, options))
    val request =
      LoadRequest(source.moduleName, hostOptions, sessionSettings, Settings.getCeilings, secretNames, fileNames)
    Host.checkSizeLimits(request, source.size, files.map(_.size).sum)
    Registration.createPayload(request, source.read(), files.map(_.read()))
  }

  private def describePayload(id: String, payload: Registration.Payload): Description = convertHostErrors {
    val invoker = Registration.loadPayload(id, payload)
    try invoker.describe()
    finally invoker.close()
  }
}
