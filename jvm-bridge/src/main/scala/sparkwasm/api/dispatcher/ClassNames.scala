package sparkwasm.api.dispatcher

import java.io.{ByteArrayInputStream, FileNotFoundException, InputStream}
import java.net.{URL, URLConnection, URLStreamHandler}

import org.apache.spark.sql.{AnalysisException, SparkSession}
import org.apache.spark.util.MutableURLClassLoader

import sparkwasm.api.{FunctionBuilder, Registrations}
import sparkwasm.errors.WasmAnalysisException
import sparkwasm.jni.HostAbi.FunctionKind
import sparkwasm.module.{Settings, Source}

/** `registerJavaFunction` tells a class nothing but its own name, so a class is made for each name asked for. */
private[sparkwasm] object ClassNames {
  private val ClassNamePattern = """wasm\.(builtin\.)?([\w-]+)\.(\w+)""".r

  /** Spark looks in its own loader of user jars, which holds ours or has ours as a parent. */
  def enable(): Unit = synchronized {
    val loaders = Seq(getClass.getClassLoader, Thread.currentThread.getContextClassLoader)
      .flatMap(Iterator.iterate(_)(_.getParent).takeWhile(_ != null))
    loaders.collectFirst { case it: MutableURLClassLoader => it }.foreach(_.addURL(classPathUrl))
  }

  /** Reads the module again, so that each registration swaps it. */
  def resolve(className: String): FunctionBuilder =
    try {
      val session = SparkSession.active
      val (isBuiltin, name, function) = className match {
        case ClassNamePattern(builtin, name, function) => (builtin != null, name, function)
        case _ => throw new WasmAnalysisException(s"$className is not of the form wasm.MODULE.FUNCTION")
      }
      val source = Source.resolveModule(session, if (isBuiltin) s"builtin:$name" else name)
      val module = Registrations.loadModule(session, source, Settings.getModuleOptions(session, name))
      val variant = module
        .listVariants(module.functionNames.map(it => it -> it))
        .find(_.name.equalsIgnoreCase(function))
        .getOrElse(throw module.createUnknownFunctionError(function))
      if (variant.function.kind != FunctionKind.Scalar) {
        throw new WasmAnalysisException(s"only scalar functions have class names; use `register` for ${variant.name}")
      }
      new FunctionBuilder(module, variant)
    } catch {
      // A class loader cannot throw a checked exception.
      case error: AnalysisException => throw new IllegalArgumentException(error.getMessage, error)
    }

  private lazy val classPathUrl = new URL("sparkwasm", null, -1, "/", Handler)

  private object Handler extends URLStreamHandler {
    override def openConnection(url: URL): URLConnection = {
      val className = url.getPath.stripPrefix("/").stripSuffix(".class").replace('/', '.')
      if (!url.getPath.endsWith(".class") || ClassNamePattern.unapplySeq(className).isEmpty)
        throw new FileNotFoundException(className)
      new URLConnection(url) {
        override def connect(): Unit = ()
        override def getInputStream: InputStream = new LazyClassFile(className)
      }
    }
  }

  /** A class loader ignores an error in opening a class file, but not one in reading it. */
  private final class LazyClassFile(className: String) extends InputStream {
    private lazy val bytes = new ByteArrayInputStream(ClassFileWriter.write(className, resolve(className)))

    override def read(): Int = bytes.read()
  }
}
