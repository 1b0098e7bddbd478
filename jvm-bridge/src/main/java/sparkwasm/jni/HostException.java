package sparkwasm.jni;

/** What every method of {@link Native} throws. Callers convert it to a class of {@code sparkwasm.errors}. */
public final class HostException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public final HostAbi.ErrorKind kind;

  public HostException(HostAbi.ErrorKind kind, String message) {
    super(message);
    this.kind = kind;
  }

  /** Called from Rust. */
  HostException(int kindOrdinal, String message) {
    this(HostAbi.ErrorKind.values()[kindOrdinal], message);
  }
}
