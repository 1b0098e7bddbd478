package sparkwasm.runtime

import org.apache.spark.sql.catalyst.expressions.Literal
import org.apache.spark.sql.types.DataType

import sparkwasm.errors.WasmException
import sparkwasm.jni.{Binding, HostException}
import sparkwasm.jni.HostAbi.{ErrorKind, ErrorMode}
import sparkwasm.module.{Metrics, Registration}
import sparkwasm.vector.Types

/**
 * One overload of one registration's function, with concrete types. Equal ones give equal results.
 *
 * @param volatileCallId
 *   differs for each call of a volatile function, as the seed of `rand()` does, so that Spark never reuses one call's
 *   exchange, subquery or cache for another
 */
final case class BoundFunction(
    registration: Registration,
    binding: Binding,
    errorMode: ErrorMode,
    volatileCallId: Option[Long]
)(val metrics: Option[Metrics]) {
  @transient lazy val resultType: DataType = Types.toSparkType(binding.result)
  @transient override lazy val hashCode: Int = (registration, binding.functionIndex, binding.name).hashCode

  /** Whether a NULL in any argument gives NULL. */
  def isNullIntolerant: Boolean = errorMode != ErrorMode.ReturnErrorStruct && binding.arguments.forall(!_.nullable)

  private[runtime] def createError(kind: ErrorKind, message: String): WasmException =
    WasmException.create(kind, message, binding.name, binding.arguments.map(Types.toSparkType(_).sql), resultType.sql)

  private[runtime] def convertError(error: HostException): WasmException = createError(error.kind, error.getMessage)

  override def toString: String = s"${binding.name}[$registration]"
}

/** A function with what is known of its arguments before any row is read. */
final case class Call(function: BoundFunction, argumentTypes: Seq[DataType], constants: Map[Int, Literal]) {

  /** The indices of the arguments that are not constant. */
  def variableIndices: Seq[Int] = argumentTypes.indices.filterNot(constants.contains)

  def createScalarProvider(): ScalarCallSiteProvider = new ScalarCallSiteProvider(this)
}
