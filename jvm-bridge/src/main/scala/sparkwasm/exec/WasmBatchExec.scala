package sparkwasm.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}

import sparkwasm.expr.WasmCall

/**
 * Adds to each batch of a columnar scan the two columns that each call's `WasmBatchResult` reads. It reads no batch
 * that Spark would not, computes results only once they are read, and raises no error.
 */
final case class WasmBatchExec(calls: Seq[WasmCall], resultColumns: Seq[Attribute], child: SparkPlan)
    extends UnaryExecNode {

  override def output: Seq[Attribute] = child.output ++ resultColumns
  override def producedAttributes: AttributeSet = AttributeSet(resultColumns)
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
  override def supportsColumnar: Boolean = true

  override def vectorTypes: Option[Seq[String]] =
    child.vectorTypes.map(
      _ ++ calls.flatMap(_ => Seq(classOf[StatusVector].getName, classOf[BatchResultVector].getName))
    )

  override lazy val metrics: Map[String, SQLMetric] = Map(
    "numBatchedRows" -> SQLMetrics.createMetric(sparkContext, "number of rows computed in batches"),
    "numFallbackRows" -> SQLMetrics.createMetric(sparkContext, "number of rows left to single calls")
  )

  override def simpleString(maxFields: Int): String = s"$nodeName ${calls.take(maxFields).mkString("[", ", ", "]")}"

  override protected def doExecute(): RDD[InternalRow] =
    throw new IllegalStateException(s"$nodeName produces only columnar batches")

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] = {
    val batchedCalls = calls.map { call =>
      val ordinals = call.children.map {
        case column: Attribute => child.output.indexWhere(_.exprId == column.exprId)
        case _                 => -1
      }
      BatchedCall(call.call, ordinals)
    }
    // A reader may give more columns than the scan has, and Spark ignores those.
    val columnCount = child.output.size
    val reporter = new BatchReporter(metrics("numBatchedRows"), metrics("numFallbackRows"))
    child.executeColumnar().mapPartitions { batches =>
      val input = new InputBatch
      val results = batchedCalls.map(it => new BatchResultVector(new BatchEvaluator(it, input, reporter)))
      val addedVectors = results.flatMap(it => Seq[ColumnVector](new StatusVector(it), it))
      batches.map { batch =>
        input.reset(batch)
        results.foreach(_.reset(batch.numRows))
        new ColumnarBatch(Array.tabulate(columnCount)(batch.column) ++ addedVectors, batch.numRows)
      }
    }
  }

  override protected def withNewChildInternal(newChild: SparkPlan): WasmBatchExec = copy(child = newChild)
}
