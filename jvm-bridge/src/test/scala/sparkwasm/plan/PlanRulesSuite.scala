package sparkwasm.plan

import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.catalyst.expressions.{Alias, Coalesce, If, Literal}
import org.apache.spark.sql.catalyst.expressions.aggregate.{Count, First}
import org.apache.spark.sql.catalyst.plans.logical.{Aggregate, Generate, LocalRelation}
import org.apache.spark.sql.execution.{GenerateExec, ProjectExec, SparkPlan}
import org.apache.spark.sql.functions.expr
import org.apache.spark.sql.types.LongType

import sparkwasm.SharedSparkSuite
import sparkwasm.exec.WasmBatchExec
import sparkwasm.expr.{WasmAggregate, WasmCall, WasmGenerator}

/** Applies one rule at a time to the plan that Spark's planner gives. The Python tests run whole queries. */
class PlanRulesSuite extends SharedSparkSuite {
  private lazy val table =
    roundTripParquet(spark.range(9).selectExpr("id", "id % 2 AS key", "named_struct('a', 'x', 'b', id) AS pair"))

  private def getPlan(frame: DataFrame): SparkPlan = frame.queryExecution.sparkPlan

  /** From the top down. */
  private def listOperators(plan: SparkPlan): String = plan.map(_.nodeName.takeWhile(_ != ' ')).mkString(" ")

  private def countCalls(plan: SparkPlan): Int =
    plan
      .collect { case it if it.children.nonEmpty => it }
      .flatMap(_.expressions.flatMap(_.collect { case _: WasmCall => }))
      .size

  private def insertBatches(frame: DataFrame): SparkPlan = new InsertBatches(includeCachedScans = true)(getPlan(frame))

  test("AlwaysEvaluatedCalls finds the calls that no branch, NULL or error can skip") {
    for (
      (sql, expectedCounts) <- Seq(
        "square(id) > 1L" -> ((1, 1)),
        "key + square(id)" -> ((0, 1)),
        "if(square(id) > 1L, cube(id), 0L)" -> ((1, 1)),
        "key > 0 AND square(id) > 1" -> ((0, 0)),
        "try_cast(square(id) AS INT)" -> ((0, 1))
      )
    ) {
      val expression = table.selectExpr(sql).queryExecution.analyzed.expressions.head.children.head
      assert(
        (
          AlwaysEvaluatedCalls.find(expression).size,
          AlwaysEvaluatedCalls.findIgnoringNullShortCircuit(expression).size
        ) == expectedCounts,
        sql
      )
    }
  }

  test("EliminateCommonFilterCalls shares a call between a filter and its projection") {
    val plan = getPlan(table.selectExpr("square(id) AS square").where("square > 1"))
    val rewritten = EliminateCommonFilterCalls(plan)
    assert((countCalls(plan), countCalls(rewritten)) == ((2, 1)))
    assert(rewritten.output == plan.output)
  }

  test("EliminateCommonFilterCalls leaves a call that the filter makes only for some rows") {
    val plan = getPlan(table.where("key = 0 OR square(id) > 1").selectExpr("square(id)"))
    assert(EliminateCommonFilterCalls(plan) == plan)
  }

  test("InsertBatches batches each distinct call on a scan's columns") {
    val plan = insertBatches(table.selectExpr("square(id)", "square(id) + 1", "cube(id)", "square(id + 1)"))
    assert(listOperators(plan) == "Project WasmBatch Scan")
    assert(plan.collect { case it: WasmBatchExec => it.calls.map(_.name) } == Seq(Seq("square", "cube")))
  }

  test("InsertBatches leaves calls under a condition, after a filter, and on rows") {
    val frames = Seq(
      table.selectExpr("if(key = 0, square(id), 0)"),
      table.where("key = 0").selectExpr("square(id)"),
      spark.range(9).selectExpr("square(id)")
    )
    frames.foreach(frame => assert(insertBatches(frame) == getPlan(frame)))
  }

  test("DeferBatchArguments lets an aggregation read an argument only for a row with no result") {
    val plan = insertBatches(table.selectExpr("sum(square(id))"))
    assert(listOperators(plan) == "HashAggregate HashAggregate Project WasmBatch Scan")
    assert(plan.collect { case it: ProjectExec => it.projectList.count(_.exists(_.isInstanceOf[If])) } == Seq(1))
  }

  test("DeferAggregateResults moves computed results above a grouped aggregation") {
    def rewrite(sql: String) =
      listOperators(DeferAggregateResults(getPlan(table.groupBy("key").agg(expr(sql)))))

    assert(rewrite("1 / geometric_mean(id)") == "Project ObjectHashAggregate ObjectHashAggregate Scan")
    assert(rewrite("geometric_mean(id)") == "ObjectHashAggregate ObjectHashAggregate Scan")
    assert(rewrite("size(collect_list(id)) / geometric_mean(id)") == "ObjectHashAggregate ObjectHashAggregate Scan")
  }

  test("ReplacePartialAggregates replaces the partial step, if all its functions are modules' and unfiltered") {
    def rewrite(sql: String*) = listOperators(ReplacePartialAggregates(getPlan(table.selectExpr(sql: _*))))

    assert(rewrite("geometric_mean(id)") == "ObjectHashAggregate WasmPartialAggregate Scan")
    assert(rewrite("geometric_mean(id)", "sum(id)") == "ObjectHashAggregate ObjectHashAggregate Scan")
    assert(rewrite("geometric_mean(id) FILTER (WHERE id > 1)") == "ObjectHashAggregate ObjectHashAggregate Scan")
  }

  test("InlineGenerators inlines a table function only below a blocking operator") {
    def isInlined(frame: DataFrame) =
      InlineGenerators(getPlan(frame)).collect { case GenerateExec(it: WasmGenerator, _, _, _, _) => it.isInlined }

    val words = table.selectExpr("words(pair.a)")
    assert(isInlined(words.selectExpr("sum(position)")) == Seq(true))
    assert(isInlined(words) == Seq(false))
    assert(isInlined(words.limit(1).selectExpr("sum(position)")) == Seq(false))
  }

  test("MarkIndeterminateStages marks the stage of a volatile call, below its operator") {
    val plan = getPlan(table.selectExpr("square(id)"))
    assert(MarkIndeterminateStages(plan) == plan)
    val volatilePlan = plan.transformExpressions { case call: WasmCall =>
      call.copy(function = call.function.copy(binding = call.function.binding.copy(volatile = true))(None))
    }
    assert(listOperators(MarkIndeterminateStages(volatilePlan)) == "Project WasmIndeterminate Scan")
  }

  test("PruneNestedColumns extracts a struct's field below a table function") {
    def getInputTypes(sql: String) = PruneNestedColumns(table.selectExpr(sql).queryExecution.analyzed).collect {
      case it: Generate => it.generator.references.map(_.dataType.typeName).toSeq
    }

    assert(getInputTypes("words(pair.a)") == Seq(Seq("string")))
    assert(getInputTypes("explode(array(pair.a))") == Seq(Seq("struct")))
  }

  test("KeepNullAggregateResults replaces the coalesce of a module's default result by a test for no rows") {
    def rewrite(default: Literal) = {
      val first = First(Literal(1L), ignoreNulls = true).toAggregateExpression(isDistinct = false, Some(Literal(true)))
      val result = Alias(Coalesce(Seq(first, default)), "result")()
      KeepNullAggregateResults(Aggregate(Nil, Seq(result), LocalRelation(Nil))).expressions.head.children.head
    }

    val default = Literal(0L, LongType)
    assert(rewrite(default).isInstanceOf[Coalesce])
    default.setTagValue(WasmAggregate.DefaultResultTag, ())
    assert(rewrite(default).isInstanceOf[If] && rewrite(default).children.head.exists(_.isInstanceOf[Count]))
  }
}
