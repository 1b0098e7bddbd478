package sparkwasm.vector;

import java.lang.reflect.Array;

import org.apache.spark.unsafe.Platform;

/** Checks raw memory accesses when assertions are enabled, as they are in tests. Otherwise the JIT removes them. */
final class Bounds {
  private Bounds() {}

  static void checkRange(long offset, long length, long size) {
    assert offset >= 0 && length >= 0 && offset + length <= size
        : length + " bytes at offset " + offset + " are outside a buffer of " + size + " bytes";
  }

  /** For a base and an offset as {@link Platform} takes them. The size of off-heap memory, with no base, is unknown. */
  static void checkArray(Object base, long offset, long length) {
    assert base == null || isWithinArray(base, offset - Platform.BYTE_ARRAY_OFFSET, length)
        : length + " bytes at offset " + offset + " are outside an array of " + Array.getLength(base) + " elements";
  }

  private static boolean isWithinArray(Object array, long offset, long length) {
    long width = array instanceof byte[] ? 1 : array instanceof short[] ? 2
        : array instanceof int[] || array instanceof float[] ? 4 : 8;
    return offset >= 0 && length >= 0 && offset + length <= width * Array.getLength(array);
  }
}
