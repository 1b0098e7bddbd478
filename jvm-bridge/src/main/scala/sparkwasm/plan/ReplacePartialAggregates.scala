package sparkwasm.plan

import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateExpression, Partial}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec

import sparkwasm.exec.WasmPartialAggregateExec
import sparkwasm.expr.WasmAggregate
import sparkwasm.plan.PhysicalPlans.{rewriteDown, withTagsOf}

/** Replaces a partial `ObjectHashAggregateExec`, all of whose functions are modules', by `WasmPartialAggregateExec`. */
private[plan] object ReplacePartialAggregates {
  def apply(plan: SparkPlan): SparkPlan = rewriteDown(plan) {
    case it: ObjectHashAggregateExec if isReplaceable(it) =>
      val replacement = WasmPartialAggregateExec(
        it.groupingExpressions,
        it.aggregateExpressions,
        it.aggregateAttributes,
        it.resultExpressions,
        it.child
      )
      Some(withTagsOf(it)(replacement))
    case _ => None
  }

  private def isReplaceable(aggregate: ObjectHashAggregateExec): Boolean =
    !aggregate.isStreaming && aggregate.expressions.forall(_.deterministic) &&
      aggregate.aggregateExpressions.nonEmpty && aggregate.aggregateExpressions.forall(isPartialWasmAggregate)

  private def isPartialWasmAggregate(it: AggregateExpression): Boolean =
    it.aggregateFunction.isInstanceOf[WasmAggregate] && it.mode == Partial && it.filter.isEmpty
}
