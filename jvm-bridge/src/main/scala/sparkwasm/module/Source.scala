package sparkwasm.module

import java.io.{ByteArrayOutputStream, File, FileNotFoundException, InputStream}
import java.net.URI

import scala.util.Try
import scala.util.control.NonFatal

import org.apache.hadoop.fs.{ChecksumFileSystem, FileSystem, Path}
import org.apache.hadoop.io.IOUtils
import org.apache.spark.sql.SparkSession

import sparkwasm.errors.WasmAnalysisException
import sparkwasm.jni.Host
import sparkwasm.jni.HostAbi.ReferenceKind

/** A module or a file, whose size is known before it is read. */
private[sparkwasm] final class Source(val location: String, val size: Long, val read: () => Array[Byte]) {
  def moduleName: String = Host.parseReference(location).moduleName
}

private[sparkwasm] object Source {
  def fromBytes(location: String, bytes: Array[Byte]): Source = new Source(location, bytes.length.toLong, () => bytes)

  def resolveModule(session: SparkSession, text: String): Source = {
    val reference = WasmAnalysisException.convertHostErrors(Host.parseReference(text))
    reference.kind match {
      case ReferenceKind.Builtin                       => readBuiltin(reference.moduleName)
      case ReferenceKind.BareName                      => searchPath(session, reference.moduleName)
      case ReferenceKind.Uri | ReferenceKind.LocalPath => resolveFile(session, reference.location)
    }
  }

  def resolveFile(session: SparkSession, location: String): Source =
    findFile(session, location.trim).getOrElse(
      throw new WasmAnalysisException(s"cannot read ${redactCredentials(location)}: there is no such file")
    )

  /** Text with no scheme is a path on the driver, whatever the default file system is. */
  def resolvePath(session: SparkSession, location: String): (FileSystem, Path) = {
    val path = location match {
      // Hadoop would take the %20 in what `Path.as_uri()` gives for part of the name.
      case _ if location.startsWith("file:/") =>
        Try(new Path(new File(new URI(location)).toURI)).getOrElse(new Path(location))
      case _ if Host.parseReference(location).kind == ReferenceKind.Uri => new Path(location)
      case local => new Path(new File(local.replaceFirst("^~(?=/)", sys.props("user.home"))).getAbsoluteFile.toURI)
    }
    path.getFileSystem(session.sessionState.newHadoopConf()) match {
      // A checksum file that Hadoop once wrote is stale as soon as any other tool replaces the module.
      case checksummed: ChecksumFileSystem => (checksummed.getRawFileSystem, path)
      case other                           => (other, path)
    }
  }

  /** File systems throw more than `IOException`: a connector's missing class or a bad setting, for example. */
  def wrapIoErrors[T](action: String, location: String)(body: => T): T =
    try body
    catch {
      case error: WasmAnalysisException                    => throw error
      case error @ (NonFatal(_) | _: NoClassDefFoundError) =>
        if (redactCredentials(location) == location)
          throw new WasmAnalysisException(s"cannot $action $location: $error", Some(error))
        // The file system's message may contain the password.
        else
          throw new WasmAnalysisException(s"cannot $action ${redactCredentials(location)}: ${error.getClass.getName}")
    }

  private def readBuiltin(name: String): Source = {
    val stream = Option(getClass.getResourceAsStream(s"/sparkwasm/builtin/$name.wasm"))
      .getOrElse(throw new WasmAnalysisException(s"there is no built-in module $name"))
    fromBytes(s"builtin:$name", readAll(stream))
  }

  private def searchPath(session: SparkSession, name: String): Source = {
    val directories = session.conf.get(Settings.Path, "").split(',').map(_.trim).filter(_.nonEmpty)
    val matches = directories.iterator.flatMap(it => findFile(session, s"${it.stripSuffix("/")}/$name.wasm"))
    if (matches.hasNext) matches.next()
    else {
      val reason =
        if (directories.isEmpty) s"set ${Settings.Path} to the directory that holds $name.wasm"
        else s"there is no $name.wasm in ${directories.map(redactCredentials).mkString(" or ")}"
      throw new WasmAnalysisException(s"cannot find module $name: $reason")
    }
  }

  private def findFile(session: SparkSession, location: String): Option[Source] = wrapIoErrors("read", location) {
    val (fileSystem, path) = resolvePath(session, location)
    try {
      val status = fileSystem.getFileStatus(path)
      if (status.isDirectory)
        throw new WasmAnalysisException(s"cannot read ${redactCredentials(location)}: it is a directory")
      val read = () => wrapIoErrors("read", location)(readAll(fileSystem.open(path)))
      Some(new Source(redactCredentials(path.toString), status.getLen, read))
    } catch { case _: FileNotFoundException => None }
  }

  private def readAll(stream: InputStream): Array[Byte] = {
    val bytes = new ByteArrayOutputStream
    IOUtils.copyBytes(stream, bytes, 1 << 16, true)
    bytes.toByteArray
  }

  /** Removes a URI's user and password. An S3 secret key may contain a slash. */
  private def redactCredentials(location: String): String =
    location.replaceFirst("""://[^/@:\s]*:(?!\d+/)[^@\s]*@""", "://")
}
