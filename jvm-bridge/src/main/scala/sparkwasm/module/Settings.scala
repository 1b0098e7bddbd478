package sparkwasm.module

import java.lang.management.ManagementFactory

import org.apache.spark.SparkEnv
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.internal.SQLConf

import sparkwasm.jni.Host

/** The settings under `spark.sparkwasm`. The host knows which of them are limits. */
private[sparkwasm] object Settings {
  private val Prefix = "spark.sparkwasm."
  val Path: String = Prefix + "path"
  val Batch: String = Prefix + "batch"
  val Metrics: String = Prefix + "metrics"

  def isEnabled(key: String): Boolean = SQLConf.get.getConfString(key, "true").trim.toBoolean

  def getSessionSettings(session: SparkSession): Map[String, String] =
    filterByPrefix(Prefix, session.conf.getAll).filter { case (name, _) => !name.contains('.') }

  /** The options of a module that is named by a class, which can carry none itself. */
  def getModuleOptions(session: SparkSession, name: String): Map[String, String] =
    filterByPrefix(s"${Prefix}module.$name.", session.conf.getAll)

  /** The settings that this process was started with. */
  def getCeilings: Map[String, String] = Option(SparkEnv.get).map(_.conf).fold(Map.empty[String, String]) { conf =>
    val executorConf = conf.getAll.toMap.filter { case (key, _) =>
      key == "spark.master" || key.startsWith("spark.executor.")
    }
    val allowance = Host.getMemoryAllowance(executorConf, getPhysicalMemory)
    Map("executorMemory" -> allowance.toString) ++ conf.getAllWithPrefix(Prefix)
  }

  /** The config names that the cluster's own pattern marks as secrets. The host covers Spark's default. */
  def findSecretNames(session: SparkSession, options: Map[String, String]): List[String] =
    session.conf.getAll.get("spark.redaction.regex").map(_.r).toList.flatMap { pattern =>
      filterByPrefix("config.", options).keys.filter(pattern.findFirstIn(_).isDefined).toList.sorted
    }

  private def getPhysicalMemory: Long =
    ManagementFactory.getPlatformMXBean(classOf[com.sun.management.OperatingSystemMXBean]).getTotalPhysicalMemorySize

  private def filterByPrefix(prefix: String, all: Map[String, String]): Map[String, String] =
    all.collect { case (key, value) if key.startsWith(prefix) => key.stripPrefix(prefix) -> value }
}
