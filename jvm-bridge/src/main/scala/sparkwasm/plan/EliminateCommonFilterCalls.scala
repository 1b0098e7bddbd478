package sparkwasm.plan

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{FilterExec, ProjectExec, SparkPlan}

import sparkwasm.plan.PhysicalPlans._

/**
 * Spark pushes a filter below a projection by copying the call into it. This makes the two share one call again:
 * {{{
 * Project [f(x)]                  Project [r]
 *   Filter a > 0 AND f(x) > 1  =>   Filter r > 1
 *     Scan                            Project [a, x, f(x) AS r]
 *                                       Filter a > 0
 *                                         Scan
 * }}}
 * It applies only where the same predicates guard the call, with and without generated code, and only over a leaf,
 * whose columns cannot fail.
 */
private[plan] object EliminateCommonFilterCalls extends PredicateHelper {
  def apply(plan: SparkPlan): SparkPlan = rewriteDown(plan) {
    case project @ ProjectExec(_, filter @ FilterExec(condition, child))
        if child.children.isEmpty && condition.deterministic =>
      rewrite(project, filter)
    case _ => None
  }

  private def rewrite(project: ProjectExec, filter: FilterExec): Option[SparkPlan] = {
    def findCommonCalls(predicate: Expression) =
      AlwaysEvaluatedCalls.find(predicate).filter(call => project.projectList.exists(_.exists(_.semanticEquals(call))))

    val (guards, remaining) = splitConjunctivePredicates(filter.condition).span(findCommonCalls(_).isEmpty)
    if (remaining.isEmpty || !canSplit(guards, remaining)) return None

    val aliases = ExpressionSet(findCommonCalls(remaining.head)).toSeq.map(call => Alias(call, call.prettyName)())
    def replaceCalls(expression: Expression) = expression.transformDown { case part =>
      aliases.find(_.child.semanticEquals(part)).fold(part)(_.toAttribute)
    }
    val guardFilter = guards.reduceOption(And).map(it => withTagsOf(filter)(FilterExec(it, filter.child)))
    val input = guardFilter.getOrElse(filter.child)
    val calls = withTagsOf(filter)(ProjectExec(input.output ++ aliases, input))
    val resultFilter = withTagsOf(filter)(FilterExec(replaceCalls(remaining.reduce(And)), calls))
    val result = project.mapExpressions(replaceCalls).withNewChildren(Seq(resultFilter))
    val keepsCodegen = isCodegenSupported(result) == isCodegenSupported(project) &&
      (guardFilter.toSeq :+ resultFilter).forall(isCodegenSupported(_) == isCodegenSupported(filter))
    if (keepsCodegen) Some(result) else None
  }

  /** Whether generated code, which moves null checks, also evaluates all of `guards` and none of the rest first. */
  private def canSplit(guards: Seq[Expression], remaining: Seq[Expression]): Boolean = {
    val (nullChecks, predicates) = (guards :+ remaining.head).partition(isNullCheck)
    val columnsRead = AttributeSet(predicates)
    if (isNullCheck(remaining.head)) remaining.size == 1 && predicates.isEmpty
    else {
      nullChecks.forall(_.children.collect { case column: Attribute => column }.exists(columnsRead.contains)) &&
      remaining.filter(isNullCheck).flatMap(_.references).filter(columnsRead.contains).forall { column =>
        nullChecks.exists(_.references.contains(column))
      }
    }
  }
}
