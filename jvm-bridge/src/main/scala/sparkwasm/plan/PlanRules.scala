package sparkwasm.plan

import java.util.{Collections, WeakHashMap}

import org.apache.spark.sql.{SparkSession, SparkSessionExtensions}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{ColumnarRule, SparkPlan}
import org.apache.spark.sql.sparkwasmshims.Shims

import sparkwasm.module.Settings

/**
 * Adds sparkwasm's rules to a session.
 *
 * The physical rules run after Spark has chosen its joins, exchanges, sorts and scans, so none of those choices can
 * depend on an operator of ours. A planner strategy would be easier to add to a running session, but Spark's later
 * rules match on neighbouring operators and do not see through unknown ones.
 */
private[sparkwasm] object PlanRules {
  private val injected = Collections.newSetFromMap(new WeakHashMap[SparkSessionExtensions, java.lang.Boolean])

  /** For every session that is built from `extensions` from now on, such as the clone that runs a stream. */
  def inject(extensions: SparkSessionExtensions): Unit = synchronized {
    if (injected.add(extensions)) {
      // The optimizer calls this for each query, before it reads its last rules, for which there is no extension point.
      extensions.injectOptimizerRule { session =>
        appendLastOptimization(session, KeepNullAggregateResults)
        PruneNestedColumns
      }
      extensions.injectQueryStagePrepRule(_ => AdaptivePlanRule)
      extensions.injectColumnar(_ => FinalPlanRule)
    }
  }

  /** For a running session. Its optimizer reads the extensions for each query, but its physical rules are fixed. */
  def install(session: SparkSession): Unit = synchronized {
    inject(Shims.getExtensions(session))
    appendRule(session.sessionState, "columnarRules", FinalPlanRule)
    appendRule(session.sessionState.adaptiveRulesHolder, "queryStagePrepRules", AdaptivePlanRule)
  }

  private def appendLastOptimization(session: SparkSession, rule: Rule[LogicalPlan]): Unit = synchronized {
    val methods = session.experimental
    if (!methods.extraOptimizations.contains(rule)) methods.extraOptimizations :+= rule
  }

  private def appendRule(owner: AnyRef, fieldName: String, rule: AnyRef): Unit = {
    val field = owner.getClass.getDeclaredField(fieldName)
    field.setAccessible(true)
    val rules = field.get(owner).asInstanceOf[Seq[AnyRef]]
    if (!rules.contains(rule)) field.set(owner, rules :+ rule)
  }

  private def isBatchEnabled: Boolean = Settings.isEnabled(Settings.Batch)

  /** Does part of `FinalPlanRule`'s work as soon as AQE has a plan, so that `explain` shows it at once. */
  private object AdaptivePlanRule extends Rule[SparkPlan] {
    override def apply(plan: SparkPlan): SparkPlan = rewriteScalarCalls(plan, includeCachedScans = false)
  }

  /** Runs last before whole-stage codegen: on the whole plan or, with AQE, on each stage. */
  private object FinalPlanRule extends ColumnarRule {
    override val preColumnarTransitions: Rule[SparkPlan] = new Rule[SparkPlan] {
      override def apply(plan: SparkPlan): SparkPlan = {
        val rewritten = InlineGenerators(DeferAggregateResults(rewriteScalarCalls(plan, includeCachedScans = true)))
        MarkIndeterminateStages(if (isBatchEnabled) ReplacePartialAggregates(rewritten) else rewritten)
      }
    }
  }

  private def rewriteScalarCalls(plan: SparkPlan, includeCachedScans: Boolean): SparkPlan = {
    val deduplicated = EliminateCommonFilterCalls(plan)
    if (isBatchEnabled) new InsertBatches(includeCachedScans)(deduplicated) else deduplicated
  }
}
