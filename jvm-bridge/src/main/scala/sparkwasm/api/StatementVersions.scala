package sparkwasm.api

import java.util.WeakHashMap

import scala.collection.mutable

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.QueryPlanningTracker

import sparkwasm.errors.WasmAnalysisException

/**
 * Gives all the calls of a statement one version of a module. Spark looks each call up on its own, so another thread
 * can register between two of them. A statement is identified by the tracker of its analysis.
 */
private[sparkwasm] object StatementVersions {

  /** The builders that a statement has chosen, by the name that it calls them by. */
  private type Bindings = mutable.Map[String, FunctionBuilder]

  private val functions, classNames = new WeakHashMap[QueryPlanningTracker, Bindings]

  /** For a temporary function. A statement's first call of a module binds all of that module's functions. */
  def resolveFunction(builder: FunctionBuilder): FunctionBuilder = getBindings(functions).fold(builder) { bindings =>
    if (!bindings.contains(builder.key)) {
      val location = builder.module.location
      val boundHashes = bindings.values.filter(_.module.location == location).map(_.module.sha256).toSet
      if (boundHashes.isEmpty) {
        val registered = new SessionFunctions(SparkSession.active).listBuilders.filter(_.module.location == location)
        // `builder` is not among them if it has been replaced since Spark looked it up.
        (if (registered.contains(builder)) registered else builder.siblings).foreach(it =>
          bindings.getOrElseUpdate(it.key, it)
        )
      } else if (!boundHashes(builder.module.sha256)) {
        throw new WasmAnalysisException(
          s"`${builder.name}` is not in the version of $location that this statement uses, because the module was " +
            "registered again while the statement was analysed; run the statement again"
        )
      }
    }
    bindings.getOrElseUpdate(builder.key, builder)
  }

  /** For a function of `registerJavaFunction`, which has a registration to itself. */
  def resolveClassName(functionName: String, builder: FunctionBuilder): FunctionBuilder =
    getBindings(classNames).fold(builder)(_.getOrElseUpdate(functionName, builder))

  private def getBindings(statements: WeakHashMap[QueryPlanningTracker, Bindings]): Option[Bindings] =
    QueryPlanningTracker.get.map(it => synchronized(statements.computeIfAbsent(it, _ => mutable.Map.empty)))
}
