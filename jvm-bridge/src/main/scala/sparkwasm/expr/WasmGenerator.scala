package sparkwasm.expr

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Expression, Generator}
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode, FalseLiteral}
import org.apache.spark.sql.catalyst.expressions.codegen.Block._
import org.apache.spark.sql.types.{DataType, StructType}

import sparkwasm.runtime.{BoundFunction, GeneratorIterator, TableCallSite}

/**
 * A call of a table function, for Spark's `GenerateExec`.
 *
 * @param isInlined
 *   whether it runs in whole-stage codegen, which `InlineGenerators` decides
 */
final case class WasmGenerator(
    function: BoundFunction,
    boundTypes: Seq[DataType],
    children: Seq[Expression],
    isInlined: Boolean = false
) extends Generator
    with WasmExpression {

  @transient private[this] var iterator: GeneratorIterator = _

  /** A row that is not a struct is one column, named as `explode` names its own. */
  override def elementSchema: StructType = function.resultType match {
    case struct: StructType => struct
    case single             => new StructType().add("col", single)
  }

  override def supportCodegen: Boolean = isInlined
  override def stateful: Boolean = true

  override def eval(input: InternalRow): Iterator[InternalRow] = {
    // Two operators of a task can share this expression, as on the two sides of a self-join.
    if (iterator == null || iterator.isInUse) iterator = new GeneratorIterator(call)
    val values = evaluateArguments(input)
    val callSite = iterator.acquireCallSite()
    try {
      callSite.beginInput()
      callSite.writeRow(0, values)
      iterator.start(callSite)
    } finally callSite.release()
    iterator
  }

  override protected def doGenCode(ctx: CodegenContext, ev: ExprCode): ExprCode = {
    val (javaType, reference) = (classOf[GeneratorIterator].getName, ctx.addReferenceObj("wasmCall", call))
    val rows = ctx.addMutableState(javaType, "wasmRows", it => s"$it = new $javaType($reference);")
    val callSite = ctx.freshName("wasmCallSite")
    val variables = call.variableIndices.map(index => index -> children(index).genCode(ctx))
    val writes = variables.map { case (index, argument) => genWriteCode(callSite, index, argument, mayBeNull = true) }
    val block = code"""
      |${variables.map(_._2.code).mkString("\n")}
      |${classOf[TableCallSite].getName} $callSite = $rows.acquireCallSite();
      |try {
      |  $callSite.beginInput();
      |  ${writes.mkString("\n")}
      |  $rows.start($callSite);
      |} finally {
      |  $callSite.release();
      |}
      |scala.collection.Iterator ${ev.value} = $rows;""".stripMargin
    ev.copy(code = block, isNull = FalseLiteral)
  }

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[Expression]): WasmGenerator =
    copy(children = newChildren)
}
