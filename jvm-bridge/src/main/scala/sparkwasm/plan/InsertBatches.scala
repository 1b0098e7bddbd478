package sparkwasm.plan

import scala.annotation.tailrec

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.execution.{FilterExec, ProjectExec, SortExec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.QueryStageExec
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec

import sparkwasm.exec.WasmBatchExec
import sparkwasm.expr.{WasmAggregate, WasmBatchResult, WasmCall}
import sparkwasm.jni.HostAbi.ErrorMode
import sparkwasm.plan.PhysicalPlans._

/**
 * Puts `WasmBatchExec` on a columnar scan, for the calls that the projections, filters and aggregation directly above
 * it make for every row. Each call stays where it is, as a `WasmBatchResult`, so the order of evaluation is Spark's.
 *
 * @param includeCachedScans
 *   false while AQE may plan again: a cached scan is a query stage, and the operators above it would be kept as they
 *   are
 */
private[plan] final class InsertBatches(includeCachedScans: Boolean) extends PredicateHelper {

  /** The arguments become a generated method's parameters, of which the JVM allows 255 words. */
  private val MaxArgumentCount = 64

  def apply(plan: SparkPlan): SparkPlan = rewriteDown(plan) { top =>
    findScan(top, Nil).flatMap { case (scan, operators) =>
      // Each call adds two columns, and too many would take an operator out of whole-stage codegen.
      Iterator
        .iterate(findBatchableCalls(scan, operators))(calls => calls.take(calls.size * 3 / 4))
        .takeWhile(_.nonEmpty)
        .map(rewrite(scan, operators, _))
        .find(_.corresponds(operators)(isCodegenSupported(_) == isCodegenSupported(_)))
        .map(_.last)
        .map {
          case aggregate: BaseAggregateExec => DeferBatchArguments(aggregate)
          case filter: FilterExec           => withTagsOf(top)(ProjectExec(top.output, filter))
          case project                      => project
        }
    }
  }

  /** Returns the scan at the bottom of a pipeline, and the operators above it from the bottom up. */
  @tailrec
  private def findScan(plan: SparkPlan, above: List[SparkPlan]): Option[(SparkPlan, List[SparkPlan])] =
    (plan, above) match {
      case (_: ProjectExec | _: FilterExec, _) | (_: BaseAggregateExec, Nil) |
          (_: SortExec, List(_: BaseAggregateExec)) =>
        findScan(plan.children.head, plan :: above)
      case (_: InMemoryTableScanExec | _: QueryStageExec, _) if !includeCachedScans => None
      case _                                                                        =>
        if (plan.children.isEmpty && plan.supportsColumnar && !isPartitionedOrSortedByCall(plan)) Some((plan, above))
        else None
    }

  /** As a cached table can be. A projection would no longer pass that on, and Spark has planned on it. */
  private def isPartitionedOrSortedByCall(scan: SparkPlan): Boolean =
    (Seq[AnyRef](scan.outputPartitioning) ++ scan.outputOrdering).exists {
      case expression: Expression => expression.exists(_.isInstanceOf[WasmCall])
      case _                      => false
    }

  private def findBatchableCalls(scan: SparkPlan, operators: List[SparkPlan]): Seq[WasmCall] = {
    val (unfiltered, filtered) = operators.span(getSelectivePredicate(_).isEmpty)
    val expressions = unfiltered.flatMap {
      case project: ProjectExec         => project.projectList
      case aggregate: BaseAggregateExec =>
        aggregate.groupingExpressions ++ aggregate.aggregateExpressions.filter(readsEveryRow).flatMap(_.children)
      case _ => Nil
    } ++ filtered.headOption.flatMap(getSelectivePredicate)
    val calls = expressions.flatMap(AlwaysEvaluatedCalls.findIgnoringNullShortCircuit).filter(isBatchable(_, scan))
    ExpressionSet(calls).toSeq.map(_.asInstanceOf[WasmCall])
  }

  /** The first predicate that a filter evaluates, other than the null checks of columns, which drop few rows. */
  private def getSelectivePredicate(operator: SparkPlan): Option[Expression] = operator match {
    case FilterExec(condition, _) =>
      val (nullChecks, predicates) = splitConjunctivePredicates(condition).partition(isNullCheck)
      (predicates ++ nullChecks.filterNot(_.children.head.isInstanceOf[Attribute])).headOption
    case _ => None
  }

  /** Other functions, such as `first`, may stop evaluating their input. */
  private def readsEveryRow(function: AggregateExpression): Boolean =
    function.filter.isEmpty && (function.aggregateFunction match {
      case count: Count                                                                  => count.children.size == 1
      case _: Sum | _: Average | _: Min | _: Max | _: CentralMomentAgg | _: BitAggregate => true
      case _: Collect[_] | _: HyperLogLogPlusPlus | _: ApproximatePercentile             => true
      case _: WasmAggregate                                                              => true
      case _                                                                             => false
    })

  private def isBatchable(call: WasmCall, scan: SparkPlan): Boolean =
    call.function.errorMode != ErrorMode.ReturnErrorStruct && call.references.nonEmpty && call.children.size <= MaxArgumentCount &&
      call.call.variableIndices.map(call.children).forall {
        case column: Attribute => scan.outputSet.contains(column)
        case _                 => false
      }

  /** Returns the rewritten operators, from the bottom up. */
  private def rewrite(scan: SparkPlan, operators: List[SparkPlan], calls: Seq[WasmCall]): List[SparkPlan] = {
    val resultColumns = calls.map(WasmBatchResult.createColumns)
    val columnsByCall = calls.map(_.canonicalized).zip(resultColumns).toMap
    def replaceCalls(expression: Expression) = expression.transformUp { case call: WasmCall =>
      columnsByCall.get(call.canonicalized).fold[Expression](call)(WasmBatchResult.create(call, _))
    }

    val rewritten = operators.map {
      // An aggregation's result expressions are evaluated on its groups, not on the scan's rows.
      case aggregate: BaseAggregateExec =>
        val inputs = aggregate.groupingExpressions ++ aggregate.aggregateExpressions
        aggregate.mapExpressions(it => if (inputs.exists(_ eq it)) replaceCalls(it) else it)
      case sort: SortExec => sort
      case other          => other.mapExpressions(replaceCalls)
    }
    val batch = withTagsOf(operators.head)(WasmBatchExec(calls, resultColumns.flatten, scan))
    val stacked = rewritten.zipWithIndex.scanLeft(batch) {
      case (child, (project: ProjectExec, index)) =>
        val readAbove = AttributeSet(rewritten.drop(index + 1).flatMap(_.expressions))
        withTagsOf(project)(ProjectExec(project.projectList ++ resultColumns.flatten.filter(readAbove.contains), child))
      case (child, (other, _)) => other.withNewChildren(Seq(child))
    }
    stacked.tail
  }
}
