import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A name node on the specified port and one data node, on loopback, until the process is killed. */
public class MiniHdfs {
  public static void main(String[] arguments) throws Exception {
    new MiniDFSCluster.Builder(new Configuration(), new File("hdfs").getAbsoluteFile())
        .nameNodePort(Integer.parseInt(arguments[0]))
        .build()
        .waitActive();
    System.out.println("HDFS is up");
    Thread.currentThread().join();
  }
}
