package sparkwasm.api

import java.util.Locale

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.FunctionIdentifier
import org.apache.spark.sql.catalyst.analysis.{FunctionRegistry, SimpleFunctionRegistry, TableFunctionRegistry}
import org.apache.spark.sql.catalyst.expressions.{Expression, ExpressionInfo, Generator}
import org.apache.spark.sql.catalyst.plans.logical.{Generate, OneRowRelation}

import sparkwasm.errors.WasmAnalysisException
import sparkwasm.jni.HostAbi.{ErrorMode, FunctionKind}
import sparkwasm.module.Module
import sparkwasm.plan.PlanRules

/** The wasm functions among one session's temporary functions. */
private[sparkwasm] final class SessionFunctions(session: SparkSession) {
  import SessionFunctions._

  private val registry = session.sessionState.functionRegistry
  private val tableRegistry = session.sessionState.tableFunctionRegistry

  /** Holds the lock of `register`, so that it never sees half of a module. */
  def listBuilders: Seq[FunctionBuilder] = registry.synchronized {
    registry.listFunction().flatMap(registry.lookupFunctionBuilder).collect { case it: FunctionBuilder => it }
  }

  def exists(name: String): Boolean = registry.functionExists(toIdentifier(name))

  def find(name: String): Option[Seq[Expression] => Expression] = registry.lookupFunctionBuilder(toIdentifier(name))

  /** Registers all of these functions of a module, or none. */
  def register(module: Module, aliasesByName: Seq[(String, String)]): Seq[FunctionBuilder] = registry.synchronized {
    val versions = VersionedFunctionRegistry.getOrCreate(session)
    val (functions, variants) =
      module.listVariants(aliasesByName).map(new FunctionBuilder(module, _)).partition(_.errorMode == ErrorMode.Fail)
    functions.foreach(builder => validateName(builder.name))
    // A `try_` or `_result` variant never replaces another function.
    val added = functions ++ variants.filter { it =>
      !isBuiltin(it.name) && find(it.name).forall(isVariantOf(it.variant.function.alias))
    }
    added.foreach(_.siblings = added)

    val addedKeys = added.map(_.key).toSet
    val obsolete = listBuilders.filter { old =>
      val isRemoved =
        old.module.location == module.location && !module.functionNames.contains(old.variant.function.name)
      (isRemoved || functions.exists(it => isVariantOf(it.name)(old))) && !addedKeys(old.key)
    }
    obsolete.foreach(it => dropFromRegistries(it.name))
    PlanRules.install(session)
    added.foreach(addToRegistries)
    versions.add(added)
    added
  }

  /** Drops a function, with its `try_` and `_result`. */
  def drop(name: String): Unit =
    (name +: listBuilders.filter(isVariantOf(name)).map(_.name)).foreach(dropFromRegistries)

  /** Does nothing if the session has a function of this name, which may be a built-in one. */
  def addIfAbsent(info: ExpressionInfo, builder: Seq[Expression] => Expression): Unit =
    if (!registry.listFunction().exists(_.funcName == info.getName)) {
      registry.registerFunction(toIdentifier(info.getName), info, builder)
    }

  private def addToRegistries(builder: FunctionBuilder): Unit = {
    val (name, module) = (builder.name, builder.module)
    val signatures = builder.overloads.map(it => s"$name${it.signature}\n${it.docs}".trim).mkString("\n")
    val errorHandling = builder.errorMode match {
      case ErrorMode.Fail              => ""
      case ErrorMode.ReturnNull        => "\nGives NULL where the function fails."
      case ErrorMode.ReturnErrorStruct =>
        "\nGives a struct of that `value`, and of the `error` where the function fails."
    }
    val usage = s"$signatures$errorHandling\nSource: ${module.location}\nSHA-256: ${module.sha256}"
    val info = createInfo(s"wasm:${builder.variant.function.name}", name, usage, "\n    " + name)
    registry.registerFunction(toIdentifier(name), info, builder)
    if (builder.kind == FunctionKind.Table) {
      val buildRelation = (arguments: Seq[Expression]) =>
        Generate(builder(arguments).asInstanceOf[Generator], Nil, outer = false, None, Nil, OneRowRelation())
      tableRegistry.registerFunction(toIdentifier(name), info, buildRelation)
    } else { val _ = tableRegistry.dropFunction(toIdentifier(name)) }
  }

  private def dropFromRegistries(name: String): Unit =
    Seq(registry, tableRegistry).foreach(_.dropFunction(toIdentifier(name)))
}

private[api] object SessionFunctions {
  private lazy val builtinNames: Set[String] =
    (FunctionRegistry.builtin.listFunction() ++ TableFunctionRegistry.builtin.listFunction()).map(_.funcName).toSet

  /** Newer Sparks qualify temporary functions. An empty registry shows how this one does. */
  private lazy val identifierTemplate: FunctionIdentifier = {
    val probe = new SimpleFunctionRegistry
    probe.createOrReplaceTempFunction("probe", _.head, "scala_udf")
    probe.listFunction().head
  }

  def createInfo(className: String, name: String, usage: String, arguments: String): ExpressionInfo =
    new ExpressionInfo(className, null, name, usage, arguments, "", "", "", "", "", "scala_udf")

  private def toIdentifier(name: String): FunctionIdentifier = identifierTemplate.copy(funcName = name)

  private def isBuiltin(name: String): Boolean = builtinNames(name.toLowerCase(Locale.ROOT))

  private def isVariantOf(alias: String)(builder: Any): Boolean = builder match {
    case it: FunctionBuilder => it.errorMode != ErrorMode.Fail && it.variant.function.alias.equalsIgnoreCase(alias)
    case _                   => false
  }

  private def validateName(name: String): Unit = {
    if (!name.matches("[A-Za-z_]\\w*")) {
      throw new WasmAnalysisException(
        s"`$name` is not a valid function name: use letters, digits and `_`, in the `prefix` too"
      )
    }
    if (isBuiltin(name)) {
      throw new WasmAnalysisException(
        s"`$name` would hide Spark's built-in function of that name; register the module with a `prefix`, " +
          "or leave the function out with `functions`"
      )
    }
  }
}
