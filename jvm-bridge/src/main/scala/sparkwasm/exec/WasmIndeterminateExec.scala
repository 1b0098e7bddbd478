package sparkwasm.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, SortOrder}
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{CodegenSupport, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.sparkwasmshims.IndeterminateRDD

/**
 * Passes its child's rows on, and tells the scheduler that a retry of this stage may give others. When part of the
 * stage's output is lost, Spark then runs it and the stages after it again in full, or fails the job.
 */
final case class WasmIndeterminateExec(child: SparkPlan) extends UnaryExecNode with CodegenSupport {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering

  override protected def doExecute(): RDD[InternalRow] = new IndeterminateRDD(child.execute())

  override def inputRDDs(): Seq[RDD[InternalRow]] = codegenChild.inputRDDs().map(new IndeterminateRDD(_))
  override def usedInputs: AttributeSet = AttributeSet.empty
  override protected def doProduce(ctx: CodegenContext): String = codegenChild.produce(ctx, this)
  override def doConsume(ctx: CodegenContext, input: Seq[ExprCode], row: ExprCode): String = consume(ctx, input)

  private def codegenChild: CodegenSupport = child.asInstanceOf[CodegenSupport]

  override protected def withNewChildInternal(newChild: SparkPlan): WasmIndeterminateExec = copy(child = newChild)
}
