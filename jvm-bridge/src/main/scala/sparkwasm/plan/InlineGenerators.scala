package sparkwasm.plan

import org.apache.spark.sql.execution.{ExpandExec, FilterExec, GenerateExec, ProjectExec, SortExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.HashAggregateExec
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec

import sparkwasm.expr.WasmGenerator
import sparkwasm.plan.PhysicalPlans.{isCodegenSupported, isSortedMerge}

/**
 * Lets Spark's `GenerateExec` run a table function in whole-stage codegen, where the stage ends in an aggregation or a
 * sort. Any other stage buffers all the rows that one input row gives, which may be without end, so there the function
 * stays an iterator that makes rows on demand.
 */
private[plan] object InlineGenerators {
  def apply(plan: SparkPlan): SparkPlan = rewrite(plan, feedsBlockingOperator = false)

  private def rewrite(plan: SparkPlan, feedsBlockingOperator: Boolean): SparkPlan = {
    val rewritten = plan match {
      case GenerateExec(generator: WasmGenerator, _, _, _, _) =>
        plan.mapExpressions(it => if (it eq generator) generator.copy(isInlined = feedsBlockingOperator) else it)
      case _ => plan
    }
    val isBlocking = rewritten match {
      case _: HashAggregateExec | _: SortExec                                                          => true
      case _: ProjectExec | _: FilterExec | _: ExpandExec | _: GenerateExec | _: BroadcastHashJoinExec =>
        feedsBlockingOperator
      case _ => false
    }
    if (isSortedMerge(plan)) plan else rewritten.mapChildren(rewrite(_, isBlocking && isCodegenSupported(rewritten)))
  }
}
