package sparkwasm.plan

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{ProjectExec, SortExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec

import sparkwasm.expr.WasmBatchResult
import sparkwasm.plan.PhysicalPlans.{isCodegenSupported, withTagsOf}

/**
 * An aggregation reads every column of its input, but a `WasmBatchResult` needs its arguments only for a row with no
 * result. This adds a projection that gives it each argument as `if(status = Missing, argument, NULL)`.
 */
private[plan] object DeferBatchArguments {
  def apply(aggregate: BaseAggregateExec): SparkPlan = {
    val aliases = mutable.LinkedHashMap.empty[(Expression, Attribute), Alias]
    val rewritten = aggregate.transformExpressionsUp { case result: WasmBatchResult =>
      val isMissing = EqualTo(result.statusColumn, Literal(WasmBatchResult.Missing))
      val arguments = result.arguments.map {
        case column: Attribute =>
          val deferred = If(isMissing, column, Literal(null, column.dataType))
          aliases.getOrElseUpdate((isMissing, column), Alias(deferred, column.name)()).toAttribute
        case constant => constant
      }
      result.withNewChildren(arguments ++ result.children.drop(arguments.size))
    }

    def addProjection(input: SparkPlan): SparkPlan = input match {
      case sort: SortExec => sort.mapChildren(addProjection)
      case _              =>
        withTagsOf(aggregate)(ProjectExec(input.output.filter(rewritten.references.contains) ++ aliases.values, input))
    }
    Some(rewritten.mapChildren(addProjection))
      .filter(it => aliases.nonEmpty && isCodegenSupported(it) == isCodegenSupported(aggregate))
      .getOrElse(aggregate)
  }
}
