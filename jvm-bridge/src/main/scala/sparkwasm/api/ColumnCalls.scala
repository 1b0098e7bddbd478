package sparkwasm.api

import org.apache.spark.sql.{Column, SparkSession}
import org.apache.spark.sql.catalyst.FunctionIdentifier
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry
import org.apache.spark.sql.catalyst.expressions.{Expression, Literal}
import org.apache.spark.sql.functions.{call_function, lit}
import org.apache.spark.unsafe.types.UTF8String

import sparkwasm.errors.WasmAnalysisException

/**
 * The stateless SQL function behind Column functions: `sparkwasm_call(registrationId, name, callId, ...arguments)`. It
 * finds a function by its registration, so a Column keeps its version when the name is registered again.
 *
 * Spark Connect analyses a DataFrame again for each action. `callId` gives a volatile call the same plan each time, as
 * the seed of a `rand()` Column does.
 */
private[sparkwasm] object ColumnCalls {
  private val Name = "sparkwasm_call"
  private val Info = SessionFunctions.createInfo("sparkwasm", Name, "Implements the Column functions of sparkwasm.", "")

  def createColumn(builder: FunctionBuilder, arguments: Seq[Column]): Column = {
    val callId = if (builder.isVolatile) FunctionBuilder.createCallId() else 0L
    call_function(Name, Seq(lit(builder.module.registration.id), lit(builder.name), lit(callId)) ++ arguments: _*)
  }

  /**
   * Every later session of this JVM gets the function, with or without the extension, so that a Column of another
   * session or of a stopped context fails with the name of its own function.
   */
  def addToBuiltins(): Unit = synchronized {
    val identifier = FunctionIdentifier(Name)
    if (!FunctionRegistry.builtin.functionExists(identifier))
      FunctionRegistry.builtin.registerFunction(identifier, Info, build _)
  }

  def install(session: SparkSession): Unit = {
    addToBuiltins()
    new SessionFunctions(session).addIfAbsent(Info, build)
  }

  private def build(children: Seq[Expression]): Expression = children match {
    case Seq(Literal(id: UTF8String, _), Literal(name: UTF8String, _), Literal(callId: Number, _), arguments @ _*) =>
      val registry = VersionedFunctionRegistry.getOrCreate(SparkSession.active)
      val builder = registry.find(id.toString, name.toString).getOrElse {
        throw new WasmAnalysisException(
          s"this session does not have the version of `$name` that the Column was made with; register it again, " +
            "and use the module that `register` returns"
        )
      }
      builder.build(arguments, callId = callId.longValue)
    case _ => throw new WasmAnalysisException(s"$Name is for sparkwasm's own use")
  }
}
