package sparkwasm.jni;

/** The Rust host. Structures cross as JSON. Only {@code Invoker} and its call sites may hold an {@code invoker}. */
final class Native {
  private Native() {}

  static native String parseReference(String text);

  /** Returns the default of {@code executorMemory} in bytes, for the JSON of Spark's settings. */
  static native long getMemoryAllowance(String sparkConf, long machineBytes);

  static native String listVariants(String functions);

  /** Chooses among overloads, and returns the binding. */
  static native String resolve(String overloads, String request);

  /** Validates the options, and the sizes of a module and its files before they are read. */
  static native void checkSizeLimits(String request, long moduleSize, long filesSize);

  /** Returns an invoker for a registration that the runtime may not have yet. */
  static native long load(String registrationId, String request, byte[] component, byte[][] files);

  /** Returns an invoker for a registration that is loaded, or 0. */
  static native long find(String registrationId);

  /** Drops the runtime, with its thread, compiled modules and idle instances. The next use starts another. */
  static native void shutdown();

  static native String describe(long invoker);

  static native int addCallSite(long invoker, String binding, long constantMask);

  /** Returns the address at which each call leaves its validated columns. It never changes. */
  static native long getResultColumns(long invoker, int callSite);

  /** Returns the address of an input buffer of at least this size. */
  static native long reserve(long invoker, int callSite, int bufferIndex, long size);

  /** Returns the bits of a {@code CallResult}. */
  static native long call(long invoker, int callSite, int operation, int rowCount);

  /** Like {@link #call}, and the result has the row limit of the next batch. */
  static native long callBatch(long invoker, int callSite, int operation, int rowCount, boolean isSpeculative);

  /** Returns why the function failed on a row of the last result, or null if it did not. */
  static native String getRowError(long invoker, int callSite, int rowIndex);

  /** Throws an error with this message, after the names of the function and its module. */
  static native void fail(long invoker, int callSite, int kind, String message);

  static native String getStatistics(long invoker, int callSite);

  /** The one method that may be called while another thread uses the invoker. */
  static native void cancel(long invoker);

  static native void close(long invoker);
}
