package sparkwasm.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.aggregate.{ObjectAggregationIterator, ObjectHashAggregateExec}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

import sparkwasm.expr.WasmAggregate

/**
 * Aggregates before a shuffle, where all the functions are modules'. Spark's operator cannot know the size of a state,
 * so it sorts its input past 128 groups. This one hashes for as long as that is faster, and leaves the rest to Spark's.
 */
final case class WasmPartialAggregateExec(
    keys: Seq[NamedExpression],
    functions: Seq[AggregateExpression],
    buffers: Seq[Attribute],
    results: Seq[NamedExpression],
    child: SparkPlan
) extends UnaryExecNode {

  /** The operator that this one replaces. It gives the same groups, though each only once. */
  private def sparkAggregate = ObjectHashAggregateExec(None, false, None, keys, functions, buffers, 0, results, child)

  override def output: Seq[Attribute] = results.map(_.toAttribute)
  override def producedAttributes: AttributeSet = outputSet ++ AttributeSet(buffers)
  override def outputPartitioning: Partitioning = sparkAggregate.outputPartitioning

  /** Spark's operator normalises the ids of buffer attributes, without which no exchange above would be reused. */
  override protected def doCanonicalize(): SparkPlan = sparkAggregate.canonicalized

  override lazy val metrics: Map[String, SQLMetric] = Map(
    "numOutputRows" -> SQLMetrics.createMetric(sparkContext, "number of output rows"),
    "spillSize" -> SQLMetrics.createSizeMetric(sparkContext, "spill size"),
    "numTasksFallBacked" -> SQLMetrics.createMetric(sparkContext, "number of sort fallback tasks")
  )

  override def simpleString(maxFields: Int): String =
    s"$nodeName(keys=[${keys.take(maxFields).mkString(", ")}], functions=[${functions.take(maxFields).mkString(", ")}])"

  override protected def doExecute(): RDD[InternalRow] = {
    val (input, threshold) = (child.output, conf.objectAggSortBasedFallbackThreshold)
    val (outputRows, spillSize, fallbacks) =
      (metrics("numOutputRows"), metrics("spillSize"), metrics("numTasksFallBacked"))
    val boundFunctions =
      functions.map(it => BindReferences.bindReference(it.aggregateFunction.asInstanceOf[WasmAggregate], input))
    child.execute().mapPartitionsWithIndex { (partition, rows) =>
      def aggregateWithSpark: Iterator[InternalRow] = new ObjectAggregationIterator(
        partition,
        input,
        keys,
        functions,
        buffers,
        0,
        results,
        MutableProjection.create(_, _),
        input,
        rows,
        threshold,
        outputRows,
        spillSize,
        fallbacks
      )
      val (key, result) = (UnsafeProjection.create(keys, input), UnsafeProjection.create(schema))
      val hashed = new GroupTable(key, boundFunctions.toArray).aggregate(rows).map { row =>
        outputRows += 1
        result(row): InternalRow
      }
      hashed ++ (if (rows.hasNext) aggregateWithSpark else Iterator.empty)
    }
  }

  override protected def withNewChildInternal(newChild: SparkPlan): WasmPartialAggregateExec = copy(child = newChild)
}
