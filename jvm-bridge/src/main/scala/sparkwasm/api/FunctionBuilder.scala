package sparkwasm.api

import java.util.{Locale, WeakHashMap}
import java.util.concurrent.ThreadLocalRandom

import org.apache.spark.SparkContext
import org.apache.spark.sql.catalyst.QueryPlanningTracker
import org.apache.spark.sql.catalyst.expressions.{Expression, NamedArgumentExpression}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.DataType

import sparkwasm.errors.WasmAnalysisException
import sparkwasm.expr.{WasmAggregate, WasmCall, WasmGenerator}
import sparkwasm.jni.{Host, Overload, ResolveRequest, Variant}
import sparkwasm.jni.HostAbi.{ErrorMode, FunctionKind}
import sparkwasm.module.{Metrics, Module, Settings}
import sparkwasm.runtime.BoundFunction
import sparkwasm.vector.Types

/** Builds the expression for a call of a module's function, once its arguments are resolved. */
private[sparkwasm] final class FunctionBuilder(val module: Module, val variant: Variant)
    extends (Seq[Expression] => Expression) {

  val overloads: Seq[Overload] = module.getOverloads(variant.function.name)

  /** The name as Spark's registry compares it. */
  val key: String = name.toLowerCase(Locale.ROOT)

  /** The builders that were registered together with this one. */
  @volatile private[api] var siblings: Seq[FunctionBuilder] = Nil

  /** A query's calls share their metrics, and each query starts from zero. */
  private val metricsByQuery = new WeakHashMap[QueryPlanningTracker, Metrics]

  /** The name in SQL. */
  def name: String = variant.name
  def kind: FunctionKind = variant.function.kind
  def errorMode: ErrorMode = variant.errorMode
  def isVolatile: Boolean = overloads.exists(_.volatile)

  override def apply(arguments: Seq[Expression]): Expression = StatementVersions.resolveFunction(this).build(arguments)

  /** `registerJavaFunction` chooses `udfName` and may declare a return type. A Column has its own `callId`. */
  def build(
      arguments: Seq[Expression],
      udfName: Option[String] = None,
      returnType: Option[DataType] = None,
      callId: Long = FunctionBuilder.createCallId()
  ): Expression = {
    val children = orderNamedArguments(arguments)
    val request = ResolveRequest(
      udfName.getOrElse(name),
      children.map(ArgumentTypes.describe),
      SQLConf.get.caseSensitiveAnalysis,
      returnType.map(Types.toArgumentType("", _))
    )
    val binding = WasmAnalysisException.convertHostErrors(Host.resolve(overloads, request))
    val volatileCallId = Some(callId).filter(_ => binding.volatile)
    val function = BoundFunction(module.registration, binding, errorMode, volatileCallId)(getMetrics)
    val types = children.map(_.dataType).toList
    kind match {
      case FunctionKind.Scalar    => WasmCall.create(function, types, children)
      case FunctionKind.Aggregate => WasmAggregate.create(function, types, children)
      case FunctionKind.Table     => WasmGenerator(function, types, children)
    }
  }

  def getMetrics: Option[Metrics] = if (Settings.isEnabled(Settings.Metrics)) Some(getQueryMetrics) else None

  private def getQueryMetrics: Metrics = {
    def create() = new Metrics(SparkContext.getOrCreate(), s"$name [$module]")
    QueryPlanningTracker.get.fold(create())(query => synchronized(metricsByQuery.computeIfAbsent(query, _ => create())))
  }

  /** Puts arguments of the form `size => 3` in the order of the parameters. */
  private def orderNamedArguments(arguments: Seq[Expression]): Seq[Expression] = {
    val (positional, rest) = arguments.span(!_.isInstanceOf[NamedArgumentExpression])
    val named = rest.collect { case it: NamedArgumentExpression => it.key.toLowerCase -> it.value }.toMap
    val orders = overloads.map(_.parameters.drop(positional.size).map(_.name.toLowerCase))
    if (rest.isEmpty) positional
    else {
      val order = orders.find(it => it.size == rest.size && it.toSet == named.keySet).getOrElse {
        val signatures = overloads.map(name + _.signature).mkString("\n  ")
        throw new WasmAnalysisException(s"the named arguments of $name match none of its signatures:\n  $signatures")
      }
      positional ++ order.map(named)
    }
  }
}

private[sparkwasm] object FunctionBuilder {

  /** See `BoundFunction.volatileCallId`. */
  def createCallId(): Long = ThreadLocalRandom.current.nextLong
}
