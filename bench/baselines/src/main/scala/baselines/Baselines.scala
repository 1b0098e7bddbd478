package baselines

import java.nio.charset.StandardCharsets.UTF_8
import java.text.Normalizer
import java.time.{Duration, Instant, LocalDate, LocalDateTime, Period}
import java.util.{HexFormat, Locale}
import java.util.regex.Pattern
import javax.crypto.Mac
import javax.crypto.spec.SecretKeySpec

import com.fasterxml.jackson.core.{JsonFactory, JsonParser, JsonToken}
import com.uber.h3core.H3Core
import org.apache.commons.text.similarity.{JaroWinklerSimilarity, LevenshteinDistance}
import org.apache.spark.sql.{Encoder, Encoders, SparkSession}
import org.apache.spark.sql.expressions.Aggregator
import org.apache.spark.sql.functions.udaf

final case class Point(x: Long, label: String)
final case class Word(position: Int, word: String)
final case class LogSum(var sum: Double, var count: Long)

/** Each function as an expert would write it in Scala. Their SQL names start with `scala_` or `port_`. */
object Baselines {
  private val similarity = new JaroWinklerSimilarity
  private val json = new JsonFactory
  private lazy val h3 = H3Core.newInstance()

  def register(spark: SparkSession, regex: String, path: String, key: String): Unit = {
    val udf = spark.udf
    val (pattern, fields, pseudonyms) = (Pattern.compile(regex), path.split('.').tail, new Pseudonyms(key))

    udf.register("scala_add_one", (x: Int) => x + 1)
    udf.register("scala_jaro_winkler", (a: String, b: String) => if (a == null || b == null) null else similarity(a, b))
    udf.register(
      "scala_edit_distance",
      (a: String, b: String) => if (a == null || b == null) null else LevenshteinDistance.getDefaultInstance.apply(a, b)
    )
    udf.register(
      "port_jaro_winkler",
      (a: String, b: String) => if (a == null || b == null) null else BitParallel.jaroWinkler(a, b)
    )
    udf.register(
      "port_edit_distance",
      (a: String, b: String) => if (a == null || b == null) null else BitParallel.levenshtein(a, b)
    )
    udf.register("scala_regex_find", (line: String) => if (line == null) null else find(pattern, line))
    udf.register("scala_json_get", (doc: String) => if (doc == null) null else field(doc, fields))
    udf.register(
      "scala_dot_product",
      (a: Array[Float], b: Array[Float]) => if (a == null || b == null) null else dot(a, b)
    )
    udf.register("scala_pseudonym", (value: String) => if (value == null) null else pseudonyms.of(value))
    udf.register("scala_h3_cell", (lat: Double, lng: Double, resolution: Int) => h3.latLngToCell(lat, lng, resolution))

    udf.register("scala_geometric_mean", udaf(GeometricMean, Encoders.DOUBLE))
    udf.register("scala_words", (text: String) => if (text == null) null else words(text))

    udf.register("scala_slug", (text: String) => if (text == null) null else slug(text))
    udf.register(
      "scala_mask_digits",
      (text: String) => if (text == null) null else Digits.matcher(text).replaceAll("#")
    )
    udf.register("scala_initials", (text: String) => if (text == null) null else initials(text))

    udf.register("scala_same_boolean", (it: Boolean) => it)
    udf.register("scala_same_int", (it: Int) => it)
    udf.register("scala_same_bigint", (it: Long) => it)
    udf.register("scala_same_double", (it: Double) => it)
    udf.register("scala_same_wide", (it: java.math.BigDecimal) => it)
    udf.register("scala_same_date", (it: LocalDate) => it)
    udf.register("scala_same_timestamp", (it: Instant) => it)
    udf.register("scala_same_ntz", (it: LocalDateTime) => it)
    udf.register("scala_same_months", (it: Period) => it)
    udf.register("scala_same_micros", (it: Duration) => it)
    udf.register("scala_same_string", (it: String) => it)
    udf.register("scala_same_binary", (it: Array[Byte]) => it)
    udf.register("scala_same_floats", (it: Array[Float]) => it)
    udf.register("scala_same_strings", (it: Array[String]) => it)
    udf.register("scala_same_map", (it: Map[String, Long]) => it)
    val _ = udf.register("scala_same_point", (it: Point) => it)
  }

  private def find(pattern: Pattern, line: String): String = {
    val matcher = pattern.matcher(line)
    if (matcher.find()) matcher.group() else null
  }

  private def field(doc: String, path: Array[String]): String = {
    val parser = json.createParser(doc)
    try if (parser.nextToken() != null && path.forall(enter(parser, _))) parser.getText else null
    finally parser.close()
  }

  private def enter(parser: JsonParser, name: String): Boolean = {
    var found = false
    while (!found && parser.nextToken() == JsonToken.FIELD_NAME) {
      found = parser.currentName == name
      parser.nextToken()
      if (!found) parser.skipChildren()
    }
    found
  }

  private def dot(a: Array[Float], b: Array[Float]): java.lang.Double = {
    var sum = 0.0
    var index = 0
    while (index < a.length) {
      sum += a(index).toDouble * b(index)
      index += 1
    }
    sum
  }

  private def words(text: String): Array[Word] = {
    val parts = text.split(" ")
    Array.tabulate(parts.length)(position => Word(position, parts(position)))
  }

  private val Digits = Pattern.compile("[0-9]+")

  private def slug(text: String): String = {
    val out = new java.lang.StringBuilder
    Normalizer.normalize(text, Normalizer.Form.NFD).toLowerCase(Locale.ROOT).foreach { character =>
      if (character == ' ') out.append('-') else if (Character.isLetterOrDigit(character)) out.append(character)
    }
    out.toString
  }

  private def initials(name: String): String = {
    val out = new java.lang.StringBuilder
    name.split(" ").foreach(word => if (word.nonEmpty) out.appendCodePoint(word.codePointAt(0)))
    out.toString
  }
}

/** Each task has its own copy, and so its own `Mac`. */
private final class Pseudonyms(key: String) extends Serializable {
  @transient private lazy val mac = {
    val created = Mac.getInstance("HmacSHA256")
    created.init(new SecretKeySpec(key.getBytes(UTF_8), "HmacSHA256"))
    created
  }

  def of(value: String): String = HexFormat.of.formatHex(mac.doFinal(value.getBytes(UTF_8)))
}

private object GeometricMean extends Aggregator[java.lang.Double, LogSum, java.lang.Double] {
  override def zero: LogSum = LogSum(0, 0)
  override def reduce(state: LogSum, value: java.lang.Double): LogSum =
    if (value == null) state else add(state, math.log(value), 1)
  override def merge(state: LogSum, other: LogSum): LogSum = add(state, other.sum, other.count)
  override def finish(state: LogSum): java.lang.Double =
    if (state.count == 0) null else math.exp(state.sum / state.count.toDouble)
  override def bufferEncoder: Encoder[LogSum] = Encoders.product
  override def outputEncoder: Encoder[java.lang.Double] = Encoders.DOUBLE

  private def add(state: LogSum, sum: Double, count: Long): LogSum = {
    state.sum += sum
    state.count += count
    state
  }
}
