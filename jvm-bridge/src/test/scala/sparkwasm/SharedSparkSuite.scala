package sparkwasm

import java.nio.file.{Files, Paths}

import org.apache.spark.sql.{DataFrame, SparkSession}
import org.scalatest.funsuite.AnyFunSuite

/** A local session without the extension, which has the functions of `builtin:examples`. */
abstract class SharedSparkSuite extends AnyFunSuite {

  /** Starts a new context if a suite has stopped the last one. */
  protected lazy val spark: SparkSession = {
    val session = SharedSparkSuite.getOrCreateSession()
    Wasm.register(session, "builtin:examples")
    session
  }

  /** Maven runs the suites in its build directory. */
  protected def roundTripParquet(frame: DataFrame): DataFrame = {
    val directory = Files.createTempDirectory(Paths.get(""), "parquet").toString
    frame.write.mode("overwrite").parquet(directory)
    spark.read.parquet(directory)
  }
}

object SharedSparkSuite {
  def getOrCreateSession(): SparkSession = SparkSession
    .builder()
    .master("local[1]")
    .config("spark.sql.adaptive.enabled", "false")
    .config("spark.sql.shuffle.partitions", "1")
    .config("spark.ui.enabled", "false")
    .getOrCreate()
}
