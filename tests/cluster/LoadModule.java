import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs a module as an executor would, in each of several class loaders: JAR MODULE LOADERS. */
public class LoadModule {
  private static final String LOAD_REQUEST =
      "{\"name\": \"versioned\", \"options\": {}, \"session\": {}, \"ceilings\": {}, "
          + "\"secretNames\": [], \"fileNames\": []}";

  public static void main(String[] arguments) throws Exception {
    byte[][] payload = {LOAD_REQUEST.getBytes(), Files.readAllBytes(Path.of(arguments[1]))};
    for (int remaining = Integer.parseInt(arguments[2]); remaining > 0; remaining--) {
      try (var loader = new URLClassLoader(new URL[] {Path.of(arguments[0]).toUri().toURL()})) {
        Object registrations = loader.loadClass("sparkwasm.module.Registration$").getField("MODULE$").get(null);
        Method load = registrations.getClass().getMethod("loadPayload", String.class, byte[][].class);
        Object invoker = load.invoke(registrations, "id", payload);
        Object description = invoker.getClass().getMethod("describe").invoke(invoker);
        invoker.getClass().getMethod("close").invoke(invoker);
        System.out.println("loaded " + description.getClass().getMethod("sha256").invoke(description));
      } catch (InvocationTargetException error) {
        System.out.println("rejected: " + error.getCause().getMessage());
      }
      // Lets the JVM unload the library, if it will.
      System.gc();
    }
    // No shutdown hook runs, as when an executor is killed.
    Runtime.getRuntime().halt(0);
  }
}
