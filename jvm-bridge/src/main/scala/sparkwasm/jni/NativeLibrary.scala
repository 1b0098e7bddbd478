package sparkwasm.jni

import java.io.IOException
import java.net.URL
import java.nio.file.{Files, Paths}

/** Loads the library from the jar on first use, so that a failure keeps its cause and can be retried. */
private[jni] object NativeLibrary {
  private val FileName = System.mapLibraryName("sparkwasm_jni")

  /** Hardened machines mount the temporary directory noexec. An executor's working directory is its own. */
  private val DirectoryProperties = Seq("java.io.tmpdir", "user.dir")

  @volatile private var hasLoaded = false

  def isLoaded: Boolean = hasLoaded

  def load(): Unit = if (!hasLoaded) synchronized {
    if (!hasLoaded) loadFromJar()
    hasLoaded = true
  }

  private def loadFromJar(): Unit = {
    val library = Option(getClass.getResource(s"/sparkwasm/native/$platform/$FileName")).getOrElse {
      throw createError(s"this sparkwasm jar has no native library for $platform; run `make dist` on that platform")
    }
    val problems = DirectoryProperties.iterator
      .map(property => tryLoad(sys.props(property), library).map(it => s"$property (${sys.props(property)}) $it"))
      .takeWhile(_.isDefined)
      .flatMap(_.toList)
      .toList
    if (problems.size == DirectoryProperties.size) {
      throw createError(
        s"cannot unpack sparkwasm's native library: ${problems.mkString(", and ")}. " +
          "Set java.io.tmpdir to another directory"
      )
    }
  }

  /** Returns the problem with `parentDirectory`, if there is one. */
  private def tryLoad(parentDirectory: String, library: URL): Option[String] =
    try {
      // Each class loader needs a file of its own. Once it is mapped, it can be deleted.
      val directory = Files.createTempDirectory(Paths.get(parentDirectory), "sparkwasm")
      val file = directory.resolve(FileName)
      try {
        val connection = library.openConnection()
        // A cached jar is shared with other class loaders, and Spark closes those of ended sessions.
        connection.setUseCaches(false)
        val stream = connection.getInputStream
        val _ =
          try Files.copy(stream, file)
          finally stream.close()
        if (file.toFile.setExecutable(true) && !Files.isExecutable(file)) Some("is mounted noexec")
        else {
          System.load(file.toAbsolutePath.toString)
          None
        }
      } finally Seq(file, directory).foreach(Files.deleteIfExists(_))
    } catch {
      case error: IOException          => Some(s"cannot be written: $error")
      case error: UnsatisfiedLinkError =>
        throw createError(
          s"cannot load sparkwasm's native library: ${error.getMessage}. On Linux it needs glibc 2.17 or later"
        )
    }

  private def createError(message: String) = new HostException(HostAbi.ErrorKind.Internal, message)

  private def platform: String = {
    val system = sys.props("os.name").toLowerCase(java.util.Locale.ROOT).replace("mac os x", "macos")
    s"$system-${sys.props("os.arch").replace("amd64", "x86_64")}"
  }
}
