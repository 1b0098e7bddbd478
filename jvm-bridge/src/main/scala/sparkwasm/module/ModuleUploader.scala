package sparkwasm.module

import java.io.IOException
import java.nio.file.{Files, Paths, StandardCopyOption}
import java.util.UUID

import scala.util.Try
import scala.util.control.NonFatal

import org.apache.hadoop.fs.{CommonPathCapabilities, FileContext, FileSystem, Options, Path}
import org.apache.hadoop.fs.StreamCapabilities
import org.apache.spark.sql.SparkSession

/**
 * Puts a module in storage so that a reader sees the old one or the new one, never part of either. No failure destroys
 * the old one.
 */
private[sparkwasm] object ModuleUploader {

  /** Returns the module's SHA-256. */
  def upload(session: SparkSession, source: Source, destination: String): String = {
    lazy val bytes = source.read()
    val sha256 = Module.describe(session, new Source(source.location, source.size, () => bytes)).sha256
    Source.wrapIoErrors("write", destination) {
      val (fileSystem, destinationPath) = Source.resolvePath(session, destination.trim)
      val isDirectory =
        destination.trim
          .endsWith("/") || fileSystem.exists(destinationPath) && fileSystem.getFileStatus(destinationPath).isDirectory
      val path = fileSystem.makeQualified(
        if (isDirectory) new Path(destinationPath, s"${source.moduleName}.wasm") else destinationPath
      )
      // An object store shows an object only once it is complete, whereas its rename is a copy and a delete.
      if (fileSystem.hasPathCapability(path, CommonPathCapabilities.ABORTABLE_STREAM))
        writeFile(fileSystem, path, bytes)
      else {
        val temporaryPath = new Path(path.getParent, s".${UUID.randomUUID}.part")
        try {
          writeFile(fileSystem, temporaryPath, bytes)
          replaceFile(fileSystem, temporaryPath, path)
        } finally { val _ = Try(fileSystem.delete(temporaryPath, false)) }
      }
    }
    sha256
  }

  private def writeFile(fileSystem: FileSystem, path: Path, bytes: Array[Byte]): Unit = {
    val stream = fileSystem.create(path, true)
    try stream.write(bytes)
    catch {
      // Closing the stream would publish the partial object.
      case error: Throwable if stream.hasCapability(StreamCapabilities.ABORTABLE_STREAM) =>
        val _ = stream.abort()
        throw error
    } finally stream.close()
  }

  private def replaceFile(fileSystem: FileSystem, from: Path, to: Path): Unit = to.toUri.getScheme match {
    // Hadoop's local rename deletes the target first.
    case "file" => val _ = Files.move(Paths.get(from.toUri), Paths.get(to.toUri), StandardCopyOption.ATOMIC_MOVE)
    case "hdfs" | "webhdfs" | "swebhdfs" =>
      FileContext.getFileContext(to.toUri, fileSystem.getConf).rename(from, to, Options.Rename.OVERWRITE)
    // Elsewhere `OVERWRITE` deletes the target, and then renames.
    case _ if fileSystem.exists(to) => replaceWithBackup(fileSystem, from, to)
    case _                          => rename(fileSystem, from, to)
  }

  /** For a moment a reader finds no module. An operation that throws may still have taken effect. */
  private def replaceWithBackup(fileSystem: FileSystem, from: Path, to: Path): Unit = {
    val backup = new Path(to.getParent, s".${to.getName}.${UUID.randomUUID}.backup")
    try {
      rename(fileSystem, to, backup)
      rename(fileSystem, from, to)
    } catch {
      case NonFatal(error) =>
        if (Try(if (!fileSystem.exists(to)) rename(fileSystem, backup, to)).isSuccess) throw error
        throw new IOException(
          s"if ${to.getName} is now missing, the old module is ${backup.getName} beside it: $error",
          error
        )
    }
    val _ = Try(fileSystem.delete(backup, false))
  }

  private def rename(fileSystem: FileSystem, from: Path, to: Path): Unit =
    if (!fileSystem.rename(from, to)) throw new IOException(s"cannot rename ${from.getName} to ${to.getName}")
}
