package sparkwasm.expr

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.expressions.codegen.{CodeGenerator, CodegenContext, ExprCode}
import org.apache.spark.sql.catalyst.expressions.codegen.Block._
import org.apache.spark.sql.sparkwasmshims.Shims
import org.apache.spark.sql.types.{DataType, StringType, StructType}

import sparkwasm.jni.HostAbi.ErrorMode
import sparkwasm.runtime.{BoundFunction, ScalarCallSite, ScalarCallSiteProvider}
import sparkwasm.vector.{Types, ResultReader}

/** A call of a scalar function, one row at a time. It is valid wherever an expression is. */
sealed case class WasmCall(function: BoundFunction, boundTypes: Seq[DataType], children: Seq[Expression])
    extends WasmExpression {

  @transient private lazy val provider = call.createScalarProvider()

  /** The argument indices at which a NULL gives NULL without a call. */
  @transient private lazy val nullIntolerantIndices =
    children.indices.filterNot(function.binding.arguments(_).nullable).toArray

  private def returnsErrorStruct: Boolean = function.errorMode == ErrorMode.ReturnErrorStruct

  override def dataType: DataType =
    if (returnsErrorStruct) new StructType().add("value", function.resultType).add("error", StringType)
    else function.resultType

  override def nullable: Boolean = true
  override def foldable: Boolean = deterministic && children.forall(_.foldable)

  override def eval(input: InternalRow): Any = {
    val values = evaluateArguments(input)
    // With `_result`, the guest skips the row, so that there is a struct for every row.
    if (!returnsErrorStruct && nullIntolerantIndices.exists(values.isNullAt)) return null
    val callSite = provider.acquire()
    try {
      callSite.beginInput()
      callSite.writeRow(0, values)
      if (returnsErrorStruct) callSite.evaluateToErrorStruct()
      else if (callSite.evaluate()) callSite.reader.get(0)
      else null
    } finally callSite.release()
  }

  override protected def doGenCode(ctx: CodegenContext, ev: ExprCode): ExprCode =
    genCallCode(ctx, ev, call.variableIndices.map(index => index -> children(index).genCode(ctx)))

  /** `variables` holds the code of each argument that is not constant, with its index. */
  private[expr] def genCallCode(ctx: CodegenContext, ev: ExprCode, variables: Seq[(Int, ExprCode)]): ExprCode = {
    val reference = ctx.addReferenceObj("wasmCall", call)
    val provider =
      ctx.addMutableState(
        classOf[ScalarCallSiteProvider].getName,
        "wasmProvider",
        it => s"$it = $reference.createScalarProvider();"
      )
    val callSite = ctx.freshName("wasmCallSite")
    def skipsCall(index: Int) = !returnsErrorStruct && nullIntolerantIndices.contains(index)
    val nullChecks = variables.collect { case (index, argument) if skipsCall(index) => s"!${argument.isNull}" }
    val isCalled = ("true" +: nullChecks).mkString(" && ")
    val writes = variables.map { case (index, argument) =>
      genWriteCode(callSite, index, argument, mayBeNull = !skipsCall(index))
    }
    val (hasValue, value) =
      if (returnsErrorStruct) ("true", s"$callSite.evaluateToErrorStruct()")
      else (s"$callSite.evaluate()", genReadCode(callSite))

    ev.copy(code = code"""
      |${variables.map(_._2.code).mkString("\n")}
      |boolean ${ev.isNull} = true;
      |${CodeGenerator.javaType(dataType)} ${ev.value} = ${CodeGenerator.defaultValue(dataType)};
      |if ($isCalled) {
      |  ${classOf[ScalarCallSite].getName} $callSite = (${classOf[ScalarCallSite].getName}) $provider.acquire();
      |  try {
      |    $callSite.beginInput();
      |    ${writes.mkString("\n")}
      |    if ($hasValue) {
      |      ${ev.value} = $value;
      |      ${ev.isNull} = false;
      |    }
      |  } finally {
      |    $callSite.release();
      |  }
      |}""".stripMargin)
  }

  private def genReadCode(callSite: String): String = dataType match {
    case _: StringType                    => s"$callSite.reader().getString(0)"
    case nested if Types.isNested(nested) =>
      ResultReader.genFromUnsafeBytesCode(s"$callSite.reader().toUnsafeBytes(0)", nested)
    case flat => CodeGenerator.getValue(s"$callSite.result()", flat, "0")
  }

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[Expression]): WasmCall =
    WasmCall.create(function, boundTypes, newChildren)
}

private[sparkwasm] object WasmCall {
  def create(function: BoundFunction, boundTypes: Seq[DataType], arguments: Seq[Expression]): WasmCall =
    if (function.isNullIntolerant) new NullIntolerantWasmCall(function, boundTypes, arguments)
    else WasmCall(function, boundTypes, arguments)
}

/**
 * Spark infers `x IS NOT NULL` from `f(x) > 0` for such a call, and prunes by it. Spark 3.5 recognises one by its
 * class.
 */
private final class NullIntolerantWasmCall(bound: BoundFunction, types: Seq[DataType], inputs: Seq[Expression])
    extends WasmCall(bound, types, inputs)
    with Shims.NullIntolerant
