package sparkwasm.api.dispatcher

import java.util.concurrent.ConcurrentHashMap

import org.apache.spark.sql.Row
import org.apache.spark.sql.types._

import sparkwasm.errors.WasmAnalysisException
import sparkwasm.jni.HostAbi.ErrorMode
import sparkwasm.runtime.{BoundFunction, Call, ScalarCallSiteProvider}
import sparkwasm.vector.Types
import sparkwasm.jni.{Host, Overload, ResolveRequest}
import sparkwasm.module.{Metrics, Registration}

/**
 * Calls a module's function as a Java UDF of any arity, on the values of Spark's Java conversions. Spark passes no
 * types, so it infers them from each row.
 */
final class Dispatcher(
    registration: Registration,
    overloads: Seq[Overload],
    name: String,
    errorMode: ErrorMode,
    declaredType: Option[DataType]
)(metrics: Option[Metrics])
    extends AnyArity[AnyRef] {

  private val valueType = declaredType.map(Dispatcher.getValueType(_, errorMode))

  @transient private lazy val providers = new ConcurrentHashMap[Seq[DataType], ScalarCallSiteProvider]

  override def dispatch(arguments: AnyRef*): AnyRef = {
    val callSite = providers.computeIfAbsent(arguments.map(JavaValues.inferType), bind(_)).acquire()
    try {
      callSite.beginInput()
      callSite.writers.indices.foreach(index => JavaValues.write(callSite.writers(index), 0, arguments(index)))
      val value =
        if (callSite.evaluate()) JavaValues.read(callSite.result, 0, valueType.getOrElse(callSite.result.dataType))
        else null
      if (errorMode == ErrorMode.ReturnErrorStruct) Row(value, callSite.getRowError(0)) else value
    } finally callSite.release()
  }

  private def bind(types: Seq[DataType]): ScalarCallSiteProvider = {
    if (declaredType.contains(NamedDispatcher.UndeclaredType)) {
      throw new WasmAnalysisException(s"give registerJavaFunction the return type of $name${overloads.head.signature}")
    }
    val request =
      ResolveRequest(
        name,
        types.map(Types.toArgumentType("", _)),
        caseSensitive = false,
        valueType.map(Types.toArgumentType("", _))
      )
    val binding = WasmAnalysisException.convertHostErrors(Host.resolve(overloads, request))
    if (binding.volatile) {
      throw new WasmAnalysisException(
        s"$name is volatile, which registerJavaFunction can tell Spark only through sparkwasm.Extensions"
      )
    }
    Call(BoundFunction(registration, binding, errorMode, None)(metrics), types, Map.empty).createScalarProvider()
  }
}

private object Dispatcher {

  /** What the function itself must return, for a call to have the declared type. */
  def getValueType(declaredType: DataType, errorMode: ErrorMode): DataType = declaredType match {
    case _ if errorMode != ErrorMode.ReturnErrorStruct || declaredType == NamedDispatcher.UndeclaredType => declaredType
    case StructType(Array(value, error)) if error.dataType == StringType => value.dataType
    case _                                                               =>
      throw new WasmAnalysisException(
        s"a `_result` function returns STRUCT<value: ..., error: STRING>, not ${declaredType.sql}"
      )
  }

  def asNullable(dataType: DataType): DataType = dataType match {
    case it: ArrayType  => ArrayType(asNullable(it.elementType))
    case it: MapType    => MapType(asNullable(it.keyType), asNullable(it.valueType))
    case it: StructType => StructType(it.map(field => StructField(field.name, asNullable(field.dataType))))
    case atomic         => atomic
  }
}
