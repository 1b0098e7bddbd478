package sparkwasm.api.dispatcher

import scala.util.Try

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{Literal, ScalaUDF}
import org.apache.spark.sql.types.{DataType, StructType}

import sparkwasm.api.FunctionBuilder

/** The parent of each `wasm.MODULE.FUNCTION`. It lives on the driver; executors get a plain `Dispatcher`. */
abstract class NamedDispatcher(arity: Int) extends AnyArity[AnyRef] {
  private[dispatcher] val builder: FunctionBuilder = ClassNames.resolve(getClass.getName)

  require(
    builder.overloads.exists(_.parameters.size == arity),
    s"${getClass.getName} took $arity arguments when this JVM first loaded it, and a class cannot change; " +
      "use `register`, or give the module another name"
  )

  private lazy val dispatcher =
    new Dispatcher(builder.module.registration, builder.overloads, builder.name, builder.errorMode, findDeclaredType)(
      builder.getMetrics
    )

  override def dispatch(arguments: AnyRef*): AnyRef = dispatcher.dispatch(arguments: _*)

  protected def writeReplace(): AnyRef = dispatcher

  /**
   * Spark does not tell a function what it was declared to return, so this searches the registry. Where Catalyst
   * differs too much for that, the arguments alone choose the overload.
   */
  private def findDeclaredType: Option[DataType] =
    try {
      val registry = SparkSession.active.sessionState.functionRegistry
      val returnTypes = for {
        name <- registry.listFunction().iterator if registry.lookupFunction(name).exists(_.getSource == "java_udf")
        udf <- Try(registry.lookupFunction(name, Seq.fill(arity)(Literal(null)))).toOption
        returnType <- Some(udf).collect {
          case it: ScalaUDF if NamedDispatcher.findIn(it).contains(this) => it.dataType
        }
      } yield returnType
      returnTypes.find(_ => true)
    } catch { case _: LinkageError => None }
}

private object NamedDispatcher {

  /** What Spark infers for a class that returns `Object`. */
  val UndeclaredType: DataType = new StructType()

  /** Spark wraps a Java function in a closure. */
  def findIn(udf: ScalaUDF): Option[NamedDispatcher] = {
    val captured = udf.function.getClass.getDeclaredFields.iterator.flatMap { field =>
      Try { field.setAccessible(true); field.get(udf.function) }.toOption
    }
    captured.collectFirst { case it: NamedDispatcher => it }
  }
}
