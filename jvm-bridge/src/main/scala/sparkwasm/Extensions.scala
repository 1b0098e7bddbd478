package sparkwasm

import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.sparkwasmshims.SparkCompatibility
import org.slf4j.LoggerFactory

import sparkwasm.api.{ColumnCalls, ResolveFunctionStatements}
import sparkwasm.api.connect.ResolveConnectCommands
import sparkwasm.api.dispatcher.ReplaceDispatchers
import sparkwasm.plan.PlanRules

/** For `spark.sql.extensions`: the SQL statement, Spark Connect, and class names at full speed. */
final class Extensions extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    Wasm.enableClassNames()
    SparkCompatibility.linkageError match {
      // The session must still start, and class names work without the rules.
      case Some(message) => LoggerFactory.getLogger(getClass).warn(message)
      case None          =>
        extensions.injectResolutionRule(new ResolveFunctionStatements(_))
        extensions.injectResolutionRule(_ => ResolveConnectCommands)
        extensions.injectResolutionRule(new ReplaceDispatchers(_))
        ColumnCalls.addToBuiltins()
        PlanRules.inject(extensions)
    }
  }
}
