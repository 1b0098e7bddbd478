package org.apache.spark.sql.sparkwasmshims

import org.apache.spark.SPARK_VERSION
import org.apache.xbean.asm9.Type

/**
 * Checks once that this Spark has the private API that the jar was compiled against. The JVM links lazily, so a
 * difference would otherwise be a `NoSuchMethodError` in the middle of some query.
 */
object SparkCompatibility {

  /** All the classes that these use are checked too. */
  private val EntryPoints = Seq("sparkwasm/Wasm$", "sparkwasm/Extensions")

  /** The fields that `PlanRules` sets in a running session. */
  private val ReflectedFields = Seq(
    "org/apache/spark/sql/internal/SessionState" -> "columnarRules",
    "org/apache/spark/sql/execution/adaptive/AdaptiveRulesHolder" -> "queryStagePrepRules"
  )

  def requireReleaseLine(): Unit = if (!SPARK_VERSION.startsWith(Shims.SparkLine + ".")) {
    throw new UnsupportedOperationException(
      s"this sparkwasm jar is for Spark ${Shims.SparkLine}, not $SPARK_VERSION; there is one for 3.5 and one for 4"
    )
  }

  def requirePrivateApi(): Unit = {
    requireReleaseLine()
    linkageError.foreach(message => throw new UnsupportedOperationException(message))
  }

  lazy val linkageError: Option[String] = Some(findProblems()).filter(_.nonEmpty).map { problems =>
    s"sparkwasm's expressions do not link with this build of Spark $SPARK_VERSION: ${problems.take(3).mkString("; ")}. " +
      "Two slower ways to call scalar functions do not need them: a class name, as in " +
      """registerJavaFunction("f", "wasm.MODULE.FUNCTION"), and register(..., engine="python")"""
  }

  private def findProblems(): Seq[String] = {
    val verifier = new LinkageVerifier
    EntryPoints.foreach(verifier.checkClass)
    ReflectedFields.foreach { case (owner, name) =>
      verifier.checkMember(owner, name + Type.getDescriptor(classOf[Seq[_]]))
    }
    verifier.problems.toSeq
  }
}
