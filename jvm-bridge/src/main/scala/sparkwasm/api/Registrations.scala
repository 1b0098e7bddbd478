package sparkwasm.api

import org.apache.spark.sql.SparkSession

import sparkwasm.jni.HostAbi.ErrorMode
import sparkwasm.jni.Json
import sparkwasm.module.{Module, ModuleUploader, Source}
import sparkwasm.runtime.WasmRuntime

/** A module and the functions that one `register` added for it. */
private[sparkwasm] final class RegisteredModule(val module: Module, builders: Seq[FunctionBuilder]) {
  private lazy val unprefixedVariants =
    module.listVariants(builders.map(_.variant.function.name).distinct.map(name => name -> name))

  /** By the name in SQL or else, as in Python, by the name without the prefix. */
  def findBuilder(name: String): Option[FunctionBuilder] = builders.find(_.name == name).orElse {
    unprefixedVariants.find(_.name == name).flatMap { variant =>
      builders.find(it => it.variant.function.name == variant.function.name && it.errorMode == variant.errorMode)
    }
  }

  /** For the Python package. */
  def toJson: String = Json.write(
    Map[String, Any](
      "id" -> module.registration.id,
      "description" -> module.description,
      "variants" -> builders.map(_.variant)
    )
  )
}

/** The operations behind `Wasm`, SQL statements, class names and Spark Connect. */
private[sparkwasm] object Registrations {
  def loadModule(
      session: SparkSession,
      source: Source,
      options: Map[String, String],
      inlineFiles: Map[String, Source] = Map.empty
  ): Module = {
    WasmRuntime.start(session.sparkContext)
    Module.load(session, source, options, inlineFiles)
  }

  def register(
      session: SparkSession,
      source: Source,
      options: Map[String, String],
      inlineFiles: Map[String, Source]
  ): RegisteredModule = {
    val module = loadModule(session, source, options -- Seq("prefix", "functions"), inlineFiles)
    val names = options.get("functions").fold(module.functionNames) { list =>
      list.split(',').toSeq.filter(_.trim.nonEmpty).map(module.getOverloads(_).head.name).distinct
    }
    val prefix = options.getOrElse("prefix", "").trim
    val builders = new SessionFunctions(session).register(module, names.map(name => name -> (prefix + name)))
    ColumnCalls.install(session)
    new RegisteredModule(module, builders)
  }

  def upload(session: SparkSession, source: Source, destination: String): String = {
    WasmRuntime.start(session.sparkContext)
    ModuleUploader.upload(session, source, destination)
  }

  /** As JSON. */
  def listFunctions(session: SparkSession): String = {
    val builders = new SessionFunctions(session).listBuilders.filter(_.errorMode == ErrorMode.Fail).sortBy(_.name)
    Json.write(builders.map { it =>
      Map[String, Any](
        "name" -> it.name,
        "kind" -> it.kind,
        "signatures" -> it.overloads.map(it.name + _.signature),
        "module" -> it.module.description.name,
        "source" -> it.module.location,
        "sha256" -> it.module.sha256
      )
    })
  }
}
