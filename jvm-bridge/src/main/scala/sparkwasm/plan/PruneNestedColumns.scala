package sparkwasm.plan

import org.apache.spark.sql.catalyst.expressions.NamedExpression
import org.apache.spark.sql.catalyst.optimizer.NestedColumnAliasing
import org.apache.spark.sql.catalyst.plans.logical.{Generate, LogicalPlan, Project}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreePattern.GENERATE

import sparkwasm.expr.WasmGenerator

/**
 * Moves the struct fields that a table function, or the projection above it, reads into a projection below it, so that
 * a scan reads no others. Spark's `GeneratorNestedColumnAliasing` does this for its own generators only.
 */
private[plan] object PruneNestedColumns extends Rule[LogicalPlan] {
  override def apply(plan: LogicalPlan): LogicalPlan =
    if (!conf.nestedSchemaPruningEnabled && !conf.nestedPruningOnExpressions) plan
    else
      plan.transformDownWithPruning(_.containsPattern(GENERATE)) {
        case project @ Project(columns, generate: Generate) => prune(columns, generate).getOrElse(project)
        case generate: Generate                             => prune(generate.output, generate).getOrElse(generate)
      }

  private def prune(columns: Seq[NamedExpression], generate: Generate): Option[LogicalPlan] =
    if (!generate.generator.isInstanceOf[WasmGenerator]) None
    else {
      // The indices of unrequired columns would be stale. `ColumnPruning` finds them again.
      val plan = Project(columns, generate.copy(unrequiredChildIndex = Nil))
      val expressions = columns ++ generate.generator.children
      NestedColumnAliasing.rewritePlanIfSubsetFieldsUsed(plan, expressions, generate.generatorOutput)
    }
}
