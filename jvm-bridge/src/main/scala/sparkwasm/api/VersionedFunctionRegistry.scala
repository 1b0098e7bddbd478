package sparkwasm.api

import java.lang.ref.WeakReference
import java.util.WeakHashMap

import scala.collection.mutable

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.sparkwasmshims.Shims._

/**
 * One session's functions by registration id, including those whose names a later registration has taken.
 *
 * @param ancestors
 *   for a clone of a session, such as the one that runs a stream: the registries of the functions that it inherited
 */
private[api] final class VersionedFunctionRegistry private (private val ancestors: Seq[VersionedFunctionRegistry]) {

  /** By registration id and name. A builder lasts while the session, a `WasmModule` or `recentlyUsed` refers to it. */
  private val buildersById = mutable.HashMap.empty[(String, String), WeakReference[FunctionBuilder]]

  /** A Spark Connect client holds only ids, so the registrations that it used last are retained for it. */
  private var recentlyUsed = List.empty[Seq[FunctionBuilder]]

  def add(builders: Seq[FunctionBuilder]): Unit = synchronized {
    buildersById --= buildersById.collect { case (key, reference) if reference.get == null => key }.toList
    builders.foreach(it => buildersById((it.module.registration.id, it.name)) = new WeakReference(it))
    retain(builders)
  }

  def find(registrationId: String, name: String): Option[FunctionBuilder] =
    (this +: ancestors).flatMap(_.findOwn(registrationId, name)).headOption

  private def findOwn(registrationId: String, name: String): Option[FunctionBuilder] = synchronized {
    val builder = buildersById.get((registrationId, name)).flatMap(it => Option(it.get))
    builder.foreach(it => retain(it.siblings))
    builder
  }

  private def contains(builder: FunctionBuilder): Boolean =
    synchronized(buildersById.contains((builder.module.registration.id, builder.name)))

  private def retain(builders: Seq[FunctionBuilder]): Unit =
    recentlyUsed = builders :: recentlyUsed.filter(_ ne builders).take(VersionedFunctionRegistry.MaxRetained - 1)
}

private[api] object VersionedFunctionRegistry {
  private val MaxRetained = 32

  private val registries = new WeakHashMap[SparkSession, VersionedFunctionRegistry]

  /** A clone must call this before it replaces the functions that it inherited, since those identify its ancestors. */
  def getOrCreate(session: SparkSession): VersionedFunctionRegistry =
    synchronized(Option(registries.get(session))).getOrElse {
      val builders = new SessionFunctions(session).listBuilders
      val parents = synchronized(registries.values.asScala.toList).filter(it => builders.exists(it.contains))
      val ancestors = parents.flatMap(it => it +: it.ancestors).distinct
      synchronized(registries.computeIfAbsent(session, _ => new VersionedFunctionRegistry(ancestors)))
    }
}
