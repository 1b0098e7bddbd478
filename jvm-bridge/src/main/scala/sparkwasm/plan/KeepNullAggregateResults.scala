package sparkwasm.plan

import org.apache.spark.sql.catalyst.expressions.{Coalesce, EqualTo, If, Literal}
import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateExpression, Count, First}
import org.apache.spark.sql.catalyst.plans.logical.{Aggregate, LogicalPlan}
import org.apache.spark.sql.catalyst.rules.Rule

import sparkwasm.expr.WasmAggregate

/**
 * Beside DISTINCT, Spark computes an aggregate in an inner aggregation and reads it as `coalesce(first(result),
 * defaultResult)`. That would turn a NULL that `finish` gives for some rows into its result for no rows, so this tests
 * for no rows instead.
 */
private[plan] object KeepNullAggregateResults extends Rule[LogicalPlan] {
  override def apply(plan: LogicalPlan): LogicalPlan = plan.transformUpWithSubqueries { case aggregate: Aggregate =>
    aggregate.transformExpressions {
      case Coalesce(Seq(result @ AggregateExpression(_: First, _, false, filter @ Some(_), _), default: Literal))
          if default.getTagValue(WasmAggregate.DefaultResultTag).isDefined =>
        If(EqualTo(Count(Literal(1)).toAggregateExpression(isDistinct = false, filter), Literal(0L)), default, result)
    }
  }
}
