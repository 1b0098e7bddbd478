package sparkwasm.plan

import org.apache.spark.sql.execution.SparkPlan

import sparkwasm.exec.WasmIndeterminateExec
import sparkwasm.expr.WasmExpression
import sparkwasm.plan.PhysicalPlans.isSortedMerge

/**
 * Puts `WasmIndeterminateExec` in the stage of each volatile call. Spark assumes that a retried task gives the same
 * rows, as it does with the seeded `rand()`, and would otherwise mix the shuffle output of two attempts.
 */
private[plan] object MarkIndeterminateStages {
  def apply(plan: SparkPlan): SparkPlan =
    if (isSortedMerge(plan)) { if (plan.exists(hasVolatileCall)) WasmIndeterminateExec(plan) else plan }
    else {
      val rewritten = plan.mapChildren(apply)
      if (!hasVolatileCall(plan)) rewritten
      // Below the operator, so that a root such as `TakeOrderedAndProject` stays the root.
      else if (plan.children.size == 1) rewritten.mapChildren(WasmIndeterminateExec(_))
      else WasmIndeterminateExec(rewritten)
    }

  private def hasVolatileCall(plan: SparkPlan): Boolean = plan.expressions.exists(_.exists {
    case call: WasmExpression => call.function.binding.volatile
    case _                    => false
  })
}
