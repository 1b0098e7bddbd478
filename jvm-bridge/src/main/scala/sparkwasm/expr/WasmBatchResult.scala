package sparkwasm.expr

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeReference, Expression}
import org.apache.spark.sql.catalyst.expressions.codegen.{CodeGenerator, CodegenContext, ExprCode, JavaCode}
import org.apache.spark.sql.catalyst.expressions.codegen.Block._
import org.apache.spark.sql.sparkwasmshims.Shims
import org.apache.spark.sql.types.{BinaryType, ByteType, DataType}

import sparkwasm.runtime.BoundFunction
import sparkwasm.vector.{Types, ResultReader}

/**
 * A scalar call that reads its result from `WasmBatchExec`, and makes the call itself for a row that has none. So
 * errors come only from the row path, for the rows that the query reaches.
 *
 * Its children are the arguments, a status column and a value column. Those two are never NULL, which lets it be as
 * null-intolerant as the call: `FilterExec` orders its predicates by that.
 */
sealed case class WasmBatchResult(function: BoundFunction, boundTypes: Seq[DataType], children: Seq[Expression])
    extends WasmExpression {
  import WasmBatchResult._

  @transient private lazy val rowCall = WasmCall.create(function, boundTypes, arguments)
  @transient lazy val statusColumn: Expression = children(boundTypes.size)
  @transient private lazy val valueColumn = children.last

  override def dataType: DataType = function.resultType
  override def nullable: Boolean = true

  override def eval(input: InternalRow): Any = statusColumn.eval(input).asInstanceOf[Byte] match {
    case Present if Types.isNested(dataType) =>
      ResultReader.fromUnsafeBytes(valueColumn.eval(input).asInstanceOf[Array[Byte]], dataType)
    case Present => valueColumn.eval(input)
    case Null    => null
    case _       => rowCall.eval(input)
  }

  override protected def doGenCode(ctx: CodegenContext, ev: ExprCode): ExprCode = {
    val (status, value) = (statusColumn.genCode(ctx), valueColumn.genCode(ctx))
    val variables = call.variableIndices.map(children(_).genCode(ctx))
    val isNullField = ctx.addMutableState(CodeGenerator.JAVA_BOOLEAN, "wasmIsNull")
    val fallback = addFallbackMethod(ctx, isNullField)
    val result =
      if (Types.isNested(dataType)) ResultReader.genFromUnsafeBytesCode(value.value, dataType) else value.value.toString
    ev.copy(code = code"""
      |${status.code}
      |boolean ${ev.isNull} = true;
      |${CodeGenerator.javaType(dataType)} ${ev.value} = ${CodeGenerator.defaultValue(dataType)};
      |if (${status.value} == ${Present.toInt}) {
      |  ${value.code}
      |  ${ev.isNull} = false;
      |  ${ev.value} = $result;
      |} else if (${status.value} == ${Missing.toInt}) {
      |  ${variables.map(_.code).mkString("\n")}
      |  ${ev.value} = $fallback(${variables.map(it => s"${it.isNull}, ${it.value}").mkString(", ")});
      |  ${ev.isNull} = $isNullField;
      |}""".stripMargin)
  }

  /** The call has a method of its own, so that the one that reads results is small enough for the JIT to inline. */
  private def addFallbackMethod(ctx: CodegenContext, isNullField: String): String = {
    def createVariables(valueType: DataType) =
      ExprCode(JavaCode.isNullVariable(ctx.freshName("isNull")), JavaCode.variable(ctx.freshName("value"), valueType))

    val variables = call.variableIndices.map(index => index -> createVariables(children(index).dataType))
    val parameters = variables.map { case (index, it) =>
      s"boolean ${it.isNull}, ${CodeGenerator.javaType(children(index).dataType)} ${it.value}"
    }
    val (name, result) = (ctx.freshName("wasmFallback"), rowCall.genCallCode(ctx, createVariables(dataType), variables))
    val method = s"""
      |private ${CodeGenerator.javaType(dataType)} $name(${parameters.mkString(", ")}) {
      |  ${result.code}
      |  $isNullField = ${result.isNull};
      |  return ${result.value};
      |}""".stripMargin
    ctx.addNewFunction(name, method)
  }

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[Expression]): WasmBatchResult =
    withChildren(function, boundTypes, newChildren)
}

private[sparkwasm] object WasmBatchResult {

  // The values of the status column.
  final val Present = 0.toByte
  final val Null = 1.toByte
  final val Missing = 2.toByte

  /** Spark's views of nested columns lack some types and copy badly, so such results are in its unsafe format. */
  def getValueColumnType(resultType: DataType): DataType = if (Types.isNested(resultType)) BinaryType else resultType

  def createColumns(call: WasmCall): Seq[Attribute] = Seq(
    AttributeReference("status", ByteType, nullable = false)(),
    AttributeReference(call.name, getValueColumnType(call.dataType), nullable = false)()
  )

  def create(call: WasmCall, columns: Seq[Attribute]): WasmBatchResult =
    withChildren(call.function, call.boundTypes, call.children ++ columns)

  private def withChildren(function: BoundFunction, boundTypes: Seq[DataType], children: Seq[Expression]) =
    if (function.isNullIntolerant) new NullIntolerantWasmBatchResult(function, boundTypes, children)
    else WasmBatchResult(function, boundTypes, children)
}

private final class NullIntolerantWasmBatchResult(bound: BoundFunction, types: Seq[DataType], inputs: Seq[Expression])
    extends WasmBatchResult(bound, types, inputs)
    with Shims.NullIntolerant
