package sparkwasm.plan

import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, UnsafeRow}
import org.apache.spark.sql.catalyst.expressions.aggregate.{Complete, Final}
import org.apache.spark.sql.execution.{ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec

import sparkwasm.expr.WasmAggregate
import sparkwasm.plan.PhysicalPlans.{rewriteDown, withTagsOf}

/**
 * Moves the result expressions of a grouped aggregation into a projection above it, where a module's aggregate is all
 * that keeps the aggregation out of whole-stage codegen. Generated code evaluates them only for the groups that are
 * read, so `SELECT 1 div f(x) ... HAVING f(x) > 0` would otherwise fail where `sum` does not.
 */
private[plan] object DeferAggregateResults {
  def apply(plan: SparkPlan): SparkPlan = rewriteDown(plan) {
    case aggregate: ObjectHashAggregateExec if isHashableWithoutWasm(aggregate) && hasComputedResults(aggregate) =>
      val columns = aggregate.groupingExpressions.map(_.toAttribute) ++ aggregate.aggregateAttributes
      val groups = withTagsOf(aggregate)(aggregate.copy(resultExpressions = columns))
      Some(withTagsOf(aggregate)(ProjectExec(aggregate.resultExpressions, groups)))
    case _ => None
  }

  private def isHashableWithoutWasm(aggregate: ObjectHashAggregateExec): Boolean = {
    val (wasmFunctions, otherFunctions) =
      aggregate.aggregateExpressions.map(_.aggregateFunction).partition(_.isInstanceOf[WasmAggregate])
    wasmFunctions.nonEmpty && otherFunctions
      .flatMap(_.aggBufferAttributes)
      .forall(it => UnsafeRow.isMutable(it.dataType))
  }

  private def hasComputedResults(aggregate: ObjectHashAggregateExec): Boolean =
    aggregate.groupingExpressions.nonEmpty &&
      aggregate.aggregateExpressions.forall(it => it.mode == Final || it.mode == Complete) &&
      aggregate.resultExpressions.exists {
        case _: Attribute | Alias(_: Attribute, _) => false
        case _                                     => true
      }
}
