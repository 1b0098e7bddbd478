package baselines

import java.lang.Long.{bitCount, lowestOneBit, numberOfTrailingZeros}

/** The bit-parallel algorithms of rapidfuzz, for strings of up to 64 characters. */
private object BitParallel {

  /** For each character, the positions at which the longer string has it. All zero between calls. */
  private val tables = ThreadLocal.withInitial[Array[Long]](() => new Array[Long](Char.MaxValue + 1))

  def levenshtein(a: String, b: String): Integer = {
    val (long, short) = if (a.length < b.length) (b, a) else (a, b)
    val positions = mark(long)
    var rises = -1L
    var falls = 0L
    var index = 0
    while (index < short.length) {
      val equal = positions(short.charAt(index).toInt)
      val sameAsDiagonal = ((equal & rises) + rises ^ rises) | equal | falls
      val aboveLeft = (falls | ~(sameAsDiagonal | rises)) << 1 | 1
      rises = (sameAsDiagonal & rises) << 1 | ~(sameAsDiagonal | aboveLeft)
      falls = sameAsDiagonal & aboveLeft
      index += 1
    }
    clear(positions, long)
    val rows = if (long.isEmpty) 0L else -1L >>> 64 - long.length
    short.length + bitCount(rises & rows) - bitCount(falls & rows)
  }

  def jaroWinkler(a: String, b: String): java.lang.Double = {
    val (long, short) = if (a.length < b.length) (b, a) else (a, b)
    val positions = mark(long)
    val reach = math.max(long.length / 2 - 1, 0)
    var window = (2L << reach) - 1
    var longMatchMask, shortMatchMask = 0L
    var index, outOfOrder, prefix = 0
    while (index < short.length) {
      val candidates = positions(short.charAt(index).toInt) & window & ~longMatchMask
      longMatchMask |= lowestOneBit(candidates)
      shortMatchMask |= (if (candidates != 0) 1L else 0L) << index
      window = window << 1 | (if (index < reach) 1 else 0)
      index += 1
    }
    clear(positions, long)
    val matches = bitCount(shortMatchMask).toDouble
    while (shortMatchMask != 0) {
      if (long.charAt(numberOfTrailingZeros(longMatchMask)) != short.charAt(numberOfTrailingZeros(shortMatchMask)))
        outOfOrder += 1
      longMatchMask &= longMatchMask - 1
      shortMatchMask &= shortMatchMask - 1
    }
    while (prefix < math.min(4, short.length) && long.charAt(prefix) == short.charAt(prefix)) prefix += 1
    val jaro = (matches / long.length + matches / short.length + (matches - outOfOrder / 2) / matches) / 3
    if (long.isEmpty) 1.0
    else if (matches == 0) 0.0
    else if (jaro > 0.7 + 1e-14) jaro + prefix * 0.1 * (1 - jaro)
    else jaro
  }

  private def mark(text: String): Array[Long] = {
    require(text.length <= 64)
    val positions = tables.get
    var index = 0
    while (index < text.length) {
      positions(text.charAt(index).toInt) |= 1L << index
      index += 1
    }
    positions
  }

  private def clear(positions: Array[Long], text: String): Unit = {
    var index = 0
    while (index < text.length) {
      positions(text.charAt(index).toInt) = 0
      index += 1
    }
  }
}
