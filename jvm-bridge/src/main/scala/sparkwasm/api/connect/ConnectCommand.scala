package sparkwasm.api.connect

import java.nio.charset.StandardCharsets.UTF_8

import org.apache.spark.sql.{Row, SparkSession}
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeReference}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.command.{CreateFunctionCommand, LeafRunnableCommand}
import org.apache.spark.sql.types.StringType

import sparkwasm.api.Registrations
import sparkwasm.module.Source

/**
 * A Spark Connect client can send only SQL and data, so it sends
 * `CREATE TEMPORARY FUNCTION view AS 'sparkwasm:request:N'`.
 */
private[sparkwasm] object ResolveConnectCommands extends Rule[LogicalPlan] {
  private val ClassName = """sparkwasm:request(?::(\d+))?""".r

  override def apply(plan: LogicalPlan): LogicalPlan = plan match {
    case create: CreateFunctionCommand =>
      create.className match {
        case ClassName(version) =>
          ConnectRequest.checkVersion(Option(version).fold(BigInt(0))(BigInt(_)))
          ConnectCommand(create.identifier.funcName)
        case _ => plan
      }
    case _ => plan
  }
}

/**
 * Runs the request that is stored in a temporary view, which keeps config values out of the SQL text that Spark logs.
 * Its rows are a name and bytes: `request`, and then `module` and `file:NAME` for those that are on the client's disk.
 */
private final case class ConnectCommand(viewName: String) extends LeafRunnableCommand {
  override val output: Seq[Attribute] = Seq(AttributeReference("reply", StringType)())

  override def run(session: SparkSession): Seq[Row] = {
    val parts = session.table(viewName).collect().map(row => row.getString(0) -> row.getAs[Array[Byte]](1)).toMap
    def resolveModule(reference: String) =
      parts.get("module").fold(Source.resolveModule(session, reference))(Source.fromBytes(reference, _))

    val reply = ConnectRequest.parse(parts.get("request").fold("")(new String(_, UTF_8))) match {
      case ListFunctionsRequest()                => Registrations.listFunctions(session)
      case UploadRequest(reference, destination) => Registrations.upload(session, resolveModule(reference), destination)
      case RegisterRequest(reference, options)   =>
        val files = parts.collect {
          case (key, bytes) if key.startsWith("file:") => key.stripPrefix("file:") -> Source.fromBytes(key, bytes)
        }
        Registrations.register(session, resolveModule(reference), options, files).toJson
    }
    Seq(Row(reply))
  }
}
