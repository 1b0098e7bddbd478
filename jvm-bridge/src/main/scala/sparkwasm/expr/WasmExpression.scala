package sparkwasm.expr

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult
import org.apache.spark.sql.catalyst.expressions.{Expression, GenericInternalRow, Literal, UserDefinedExpression}
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode
import org.apache.spark.sql.types.{DataType, NullType}

import sparkwasm.runtime.{BoundFunction, Call}
import sparkwasm.vector.{Types, ColumnWriter}

/**
 * What calls of scalar, aggregate and table functions have in common. docs/architecture.md lists the members of
 * `Expression` that keep their defaults, and why.
 */
private[sparkwasm] trait WasmExpression extends Expression with UserDefinedExpression {
  def function: BoundFunction

  /** The arguments' types when the overload was chosen. */
  def boundTypes: Seq[DataType]

  /** The first children. Any others are the expression's own. */
  final def arguments: Seq[Expression] = children.take(boundTypes.size)

  /** The contract has a bit for each of the first 64 arguments. */
  @transient final lazy val call: Call = Call(
    function,
    arguments.map(_.dataType),
    arguments.take(64).zipWithIndex.collect { case (constant: Literal, index) => index -> constant }.toMap
  )

  override final def name: String = function.binding.name
  override final def prettyName: String = name
  override final lazy val deterministic: Boolean = !function.binding.volatile && children.forall(_.deterministic)

  /** A writer trusts its binding, so a rule that changed an argument's type must be detected. */
  override final def checkInputDataTypes(): TypeCheckResult =
    if (arguments.map(_.dataType).corresponds(boundTypes)(WasmExpression.isSameIgnoringMetadata))
      TypeCheckResult.TypeCheckSuccess
    else TypeCheckResult.TypeCheckFailure(s"the types of the arguments of $name changed after it was resolved")

  override final def toString: String = formatCall(modifier = "")
  override final def sql: String = formatSqlCall(modifier = "")

  protected final def formatCall(modifier: String): String = s"$function($modifier${arguments.mkString(", ")})"
  protected final def formatSqlCall(modifier: String): String =
    s"$name($modifier${arguments.map(_.sql).mkString(", ")})"

  protected final def evaluateArguments(input: InternalRow): InternalRow = {
    val values = new Array[Any](argumentArray.length)
    var index = 0
    while (index < values.length) {
      values(index) = argumentArray(index).eval(input)
      index += 1
    }
    new GenericInternalRow(values)
  }

  /** Java code that writes an evaluated argument as row 0 of the call site in the variable `callSite`. */
  protected final def genWriteCode(callSite: String, index: Int, argument: ExprCode, mayBeNull: Boolean): String = {
    val writer = s"$callSite.writers()[$index]"
    val writeValue = children(index).dataType match {
      case NullType   => ""
      case sourceType => s"$writer.${ColumnWriter.getWriteMethodName(sourceType)}(0, ${argument.value});"
    }
    if (mayBeNull) s"if (${argument.isNull}) $writer.writeNull(0); else { $writeValue }" else writeValue
  }

  @transient private lazy val argumentArray = arguments.toArray
}

private object WasmExpression {
  def isSameIgnoringMetadata(a: DataType, b: DataType): Boolean =
    if (Types.isNested(a))
      a.getClass == b.getClass && Types.getChildTypes(a).corresponds(Types.getChildTypes(b))(isSameIgnoringMetadata)
    else Types.toArgumentType("", a).copy(metadata = None) == Types.toArgumentType("", b).copy(metadata = None)
}
