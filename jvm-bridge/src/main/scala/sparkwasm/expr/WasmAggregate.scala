package sparkwasm.expr

import scala.util.Try

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression, Literal, UnsafeProjection}
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.types.DataType

import sparkwasm.runtime.{AggregateCallSiteProvider, AggregationBuffer, BoundFunction, StateFormat}

/**
 * A call of an aggregate function.
 *
 * Its children are the arguments and then a row marker, `true`. PIVOT hides the rows of other cells by making every
 * child NULL, and only the marker tells those from the NULLs that an `Option` parameter must see.
 */
final case class WasmAggregate(
    function: BoundFunction,
    boundTypes: Seq[DataType],
    children: Seq[Expression],
    mutableAggBufferOffset: Int = 0,
    inputAggBufferOffset: Int = 0
) extends TypedImperativeAggregate[AggregationBuffer]
    with WasmExpression {

  @transient private[sparkwasm] lazy val provider = new AggregateCallSiteProvider(call)

  @transient private[sparkwasm] lazy val stateFormat = new StateFormat(function)

  @transient private lazy val rowMarker = children.last

  /** Null if the arguments are all columns, which are read straight from the input. */
  @transient private lazy val projection =
    if (call.variableIndices.forall(children(_).isInstanceOf[BoundReference])) null
    else UnsafeProjection.create(call.variableIndices.map(children))

  @transient private lazy val ordinals =
    if (projection == null) call.variableIndices.map(children(_).asInstanceOf[BoundReference].ordinal).toArray
    else call.variableIndices.indices.toArray

  override def dataType: DataType = function.resultType
  override def nullable: Boolean = true

  /**
   * What `finish` gives for a new state. The optimizer uses it where its rewrite of a correlated subquery or of
   * DISTINCT leaves no group. It cannot stand for an error, so NULL is the result there if `finish` fails.
   */
  @transient override lazy val defaultResult: Option[Literal] = {
    // Outside `Try`, so that a module that cannot start fails the query.
    val _ = serialize(createAggregationBuffer())
    Try(eval(createAggregationBuffer())).toOption.filter(_ != null).map { value =>
      val literal = Literal(value, dataType)
      literal.setTagValue(WasmAggregate.DefaultResultTag, ())
      literal
    }
  }

  override def createAggregationBuffer(): AggregationBuffer = provider.createBuffer(null)
  override def deserialize(serializedState: Array[Byte]): AggregationBuffer =
    provider.createBuffer(stateFormat.decode(serializedState))
  override def serialize(buffer: AggregationBuffer): Array[Byte] = stateFormat.encode(provider.serialize(buffer))
  override def eval(buffer: AggregationBuffer): Any = provider.finish(buffer)

  override def update(buffer: AggregationBuffer, input: InternalRow): AggregationBuffer = {
    if (rowMarker.eval(input) != null)
      provider.update(buffer, if (projection == null) input else projection(input), ordinals)
    buffer
  }

  override def merge(buffer: AggregationBuffer, other: AggregationBuffer): AggregationBuffer = {
    provider.merge(buffer, other)
    buffer
  }

  override def toAggString(isDistinct: Boolean): String = formatCall(if (isDistinct) "distinct " else "")

  override def sql(isDistinct: Boolean): String = formatSqlCall(if (isDistinct) "DISTINCT " else "")

  override def withNewMutableAggBufferOffset(offset: Int): WasmAggregate = copy(mutableAggBufferOffset = offset)
  override def withNewInputAggBufferOffset(offset: Int): WasmAggregate = copy(inputAggBufferOffset = offset)

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[Expression]): WasmAggregate =
    copy(children = newChildren)
}

private[sparkwasm] object WasmAggregate {
  val DefaultResultTag: TreeNodeTag[Unit] = TreeNodeTag("sparkwasm.defaultResult")

  def create(function: BoundFunction, boundTypes: Seq[DataType], arguments: Seq[Expression]): WasmAggregate =
    WasmAggregate(function, boundTypes, arguments :+ Literal.TrueLiteral)
}
