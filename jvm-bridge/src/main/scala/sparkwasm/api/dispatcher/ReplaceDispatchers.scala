package sparkwasm.api.dispatcher

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{Cast, Expression, ScalaUDF}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.rules.Rule

import sparkwasm.api.StatementVersions
import sparkwasm.plan.PlanRules

/** Gives a call through `registerJavaFunction` the expression that `register` would. */
private[sparkwasm] final class ReplaceDispatchers(session: SparkSession) extends Rule[LogicalPlan] {
  override def apply(plan: LogicalPlan): LogicalPlan = plan.resolveOperatorsUp { case operator =>
    operator.transformExpressionsUp {
      case udf: ScalaUDF if udf.childrenResolved => NamedDispatcher.findIn(udf).fold[Expression](udf)(replace(udf, _))
    }
  }

  private def replace(udf: ScalaUDF, dispatcher: NamedDispatcher): Expression = {
    PlanRules.install(session)
    val declaredType = Some(udf.dataType).filter(_ != NamedDispatcher.UndeclaredType)
    val builder = udf.udfName.fold(dispatcher.builder)(StatementVersions.resolveClassName(_, dispatcher.builder))
    val call = builder.build(udf.children, udf.udfName, declaredType.map(Dispatcher.getValueType(_, builder.errorMode)))
    // The host has checked that this widens. Nullability is not trusted.
    declaredType
      .map(Dispatcher.asNullable)
      .filter(_ != call.dataType)
      .fold(call)(Cast(call, _, Some(conf.sessionLocalTimeZone)))
  }
}
