package sparkwasm.api

import java.net.URLDecoder
import java.nio.charset.StandardCharsets.UTF_8

import scala.util.Try

import org.apache.spark.sql.{Row, SparkSession}
import org.apache.spark.sql.catalyst.catalog.FileResource
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.command.{CreateFunctionCommand, DropFunctionCommand, LeafRunnableCommand}

import sparkwasm.errors.WasmAnalysisException
import sparkwasm.module.Source

/** Takes over `CREATE TEMPORARY FUNCTION f AS 'wasm:NAME?OPTION=VALUE&...' USING FILE '...'`, and its `DROP`. */
private[sparkwasm] final class ResolveFunctionStatements(session: SparkSession) extends Rule[LogicalPlan] {
  private val WasmClassName = "(?is)\\s*wasm:(.*)".r

  override def apply(plan: LogicalPlan): LogicalPlan = plan match {
    case create: CreateFunctionCommand =>
      create.className match {
        case WasmClassName(target) => parseCreate(create, target)
        case _                     => plan
      }
    case drop: DropFunctionCommand if drop.isTemp && isWasmFunction(drop.identifier.funcName) =>
      DropWasmFunction(drop.identifier.funcName)
    case _ => plan
  }

  private def isWasmFunction(name: String) =
    new SessionFunctions(session).find(name).exists(_.isInstanceOf[FunctionBuilder])

  private def parseCreate(create: CreateFunctionCommand, target: String): LogicalPlan = {
    if (!create.isTemp)
      throw new WasmAnalysisException("a wasm function belongs to its session: write CREATE TEMPORARY FUNCTION")
    val reference = create.resources match {
      case Seq(only) if only.resourceType == FileResource => only.uri
      case _                                              =>
        throw new WasmAnalysisException(
          "a wasm function needs its module, and no more: add USING FILE 's3a://.../NAME.wasm'"
        )
    }
    val (function, query) = target.span(_ != '?')
    val options = query.drop(1).split('&').filter(_.trim.nonEmpty).map(_.split("=", 2)).map {
      case Array(key, value) => key.trim -> decodeValue(key, value)
      case _                 =>
        throw new WasmAnalysisException("write a wasm function's options as 'wasm:NAME?memory=1g&config.KEY=VALUE'")
    }
    CreateWasmFunction(create.identifier.funcName, function.trim, create.replace)(reference, options.toMap)
  }

  /** Base64 values contain `+`, which must not become a space. */
  private def decodeValue(key: String, value: String): String =
    Try(URLDecoder.decode(value.replace("+", "%2B"), UTF_8.name))
      .getOrElse(throw new WasmAnalysisException(s"in the value of `${key.trim}`, write % as %25 and & as %26"))
}

/** The second parameter list is not printed in plans. */
private final case class CreateWasmFunction(name: String, function: String, replace: Boolean)(
    reference: String,
    options: Map[String, String]
) extends LeafRunnableCommand {
  override protected def otherCopyArgs: Seq[AnyRef] = Seq(reference, options)

  override def run(session: SparkSession): Seq[Row] = {
    val functions = new SessionFunctions(session)
    if (!replace && functions.exists(name)) {
      throw new WasmAnalysisException(s"the function `$name` already exists; write CREATE OR REPLACE to swap it")
    }
    if (options.contains("prefix") || options.contains("functions")) {
      throw new WasmAnalysisException(
        "a statement names its one function itself, so it takes no `prefix` or `functions`"
      )
    }
    functions.register(
      Registrations.loadModule(session, Source.resolveModule(session, reference), options),
      Seq(function -> name)
    )
    Nil
  }
}

private final case class DropWasmFunction(name: String) extends LeafRunnableCommand {
  override def run(session: SparkSession): Seq[Row] = {
    new SessionFunctions(session).drop(name)
    Nil
  }
}
