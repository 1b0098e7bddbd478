package sparkwasm.plan

import org.apache.spark.sql.catalyst.SQLConfHelper
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.execution.{CodegenSupport, SparkPlan, WholeStageCodegenExec}
import org.apache.spark.sql.sparkwasmshims.Shims

/** What the physical rules need to know of how Spark will run a plan. */
private[plan] object PhysicalPlans extends SQLConfHelper {

  /**
   * Whether `CollapseCodegenStages` can put the operator in a generated stage. There a column is evaluated only when it
   * is read, so a rule that changed this would change which errors a query raises.
   */
  def isCodegenSupported(plan: SparkPlan): Boolean = plan match {
    case operator: CodegenSupport if operator.supportCodegen =>
      !plan.expressions.exists(_.exists(it => it.isInstanceOf[CodegenFallback] && it.children.nonEmpty)) &&
      !(plan +: plan.children).exists(it => WholeStageCodegenExec.isTooManyFields(conf, it.schema))
    case _ => false
  }

  /** Whether `FilterExec`'s generated code moves the predicate: to before its column's first use, or to the end. */
  def isNullCheck(predicate: Expression): Boolean = predicate match {
    case IsNotNull(child) => !child.exists(!Shims.isNullIntolerant(_))
    case _                => false
  }

  /**
   * Whether the operator may be merging the sorted partitions of a storage-partitioned join, from Spark 4.2. With an
   * operator below it that Spark does not know, it would concatenate them instead, and their order would be lost.
   */
  def isSortedMerge(plan: SparkPlan): Boolean = plan.nodeName == "GroupPartitions" && plan.outputOrdering.nonEmpty

  /** Like `transformDown`, but it leaves the input of a sorted merge as it is. */
  def rewriteDown(plan: SparkPlan)(rewrite: SparkPlan => Option[SparkPlan]): SparkPlan =
    if (isSortedMerge(plan)) plan else rewrite(plan).getOrElse(plan).mapChildren(rewriteDown(_)(rewrite))

  /** AQE finds an operator's logical plan through its tags. */
  def withTagsOf(original: SparkPlan)(replacement: SparkPlan): SparkPlan = {
    replacement.copyTagsFrom(original)
    replacement
  }
}
