package sparkwasm.module

import java.io.IOException
import java.net.URI
import java.nio.file.{Files, Paths}

import scala.util.Try

import org.apache.hadoop.fs.{FSDataOutputStream, Path, RawLocalFileSystem}

import sparkwasm.{SharedSparkSuite, Wasm}

/** The local disk under the scheme `faulty`. As on ABFS, its rename does not replace a file. */
class FaultyFileSystem extends RawLocalFileSystem {
  import FaultyFileSystem.runOperation

  override def getUri: URI = URI.create("faulty:///")
  override def getScheme: String = "faulty"

  override def create(path: Path, overwrite: Boolean): FSDataOutputStream = runOperation(super.create(path, overwrite))
  override def delete(path: Path, recursive: Boolean): Boolean = runOperation(super.delete(path, recursive))
  override def rename(from: Path, to: Path): Boolean = runOperation(!exists(to) && super.rename(from, to))
}

private object FaultyFileSystem {
  var operationCount = 0
  var failingOperations: Range = Range(0, 0)

  /** As when only the response is lost. */
  var failuresTakeEffect = false

  def runOperation[T](operation: => T): T = {
    operationCount += 1
    if (!failingOperations.contains(operationCount)) operation
    else {
      if (failuresTakeEffect) operation
      throw new IOException("injected failure")
    }
  }
}

class ModuleUploaderSuite extends SharedSparkSuite {
  private val OldContents = "the old module"

  /** Returns the outcome, and the names of the files that hold the old module afterwards and of all the others. */
  private def uploadWithFailures(failingOperations: Range, failuresTakeEffect: Boolean) = {
    val directory = Files.createTempDirectory(Paths.get("").toAbsolutePath, "upload")
    Files.writeString(directory.resolve("examples.wasm"), OldContents)
    spark.conf.set("fs.faulty.impl", classOf[FaultyFileSystem].getName)
    FaultyFileSystem.operationCount = 0
    FaultyFileSystem.failingOperations = failingOperations
    FaultyFileSystem.failuresTakeEffect = failuresTakeEffect
    val outcome = Try(Wasm.upload(spark, "builtin:examples", s"faulty://$directory/"))
    val (oldFiles, otherFiles) = directory.toFile.listFiles.toSeq.partition(_.length == OldContents.length)
    (outcome, oldFiles.map(_.getName), otherFiles.map(_.getName))
  }

  test("an upload replaces the module and leaves nothing else") {
    val (outcome, oldFiles, otherFiles) = uploadWithFailures(Range(0, 0), failuresTakeEffect = false)
    assert((outcome.isSuccess, oldFiles, otherFiles) == ((true, Nil, Seq("examples.wasm"))))
  }

  test("after one failed operation, the old module is in its place") {
    for (operation <- 1 to 3) {
      val (outcome, oldFiles, otherFiles) = uploadWithFailures(operation to operation, failuresTakeEffect = false)
      assert((outcome.isFailure, oldFiles, otherFiles) == ((true, Seq("examples.wasm"), Nil)), operation)
    }
  }

  test("no sequence of failures destroys the old module, and the error names a file that it was moved to") {
    for (first <- 1 to 3; last <- first to 6; takeEffect <- Seq(false, true)) {
      val (outcome, oldFiles, otherFiles) = uploadWithFailures(first to last, takeEffect)
      assert(outcome.isFailure && oldFiles.size == 1, (first, last, takeEffect))
      if (!(oldFiles ++ otherFiles).contains("examples.wasm"))
        assert(outcome.failed.get.getMessage.contains(oldFiles.head))
    }
  }
}
