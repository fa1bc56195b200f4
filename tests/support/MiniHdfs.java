import java.io.File;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * MiniHdfs FOLDER USER...: runs HDFS, with a private folder for each user, until its input ends.
 */
public final class MiniHdfs {
  private MiniHdfs() {}

  public static void main(String[] arguments) throws Exception {
    Configuration conf = new HdfsConfiguration();
    UserGroupInformation.setConfiguration(conf);
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(conf, new File(arguments[0], "data")).build();
    cluster.waitActive();
    cluster.getFileSystem().mkdirs(new org.apache.hadoop.fs.Path("/user"));
    for (int at = 1; at < arguments.length; at++) {
      var home = new org.apache.hadoop.fs.Path("/user/" + arguments[at]);
      cluster.getFileSystem().mkdirs(home, new FsPermission("700"));
      cluster.getFileSystem().setOwner(home, arguments[at], arguments[at]);
    }
    Files.writeString(Path.of(arguments[0], "url"), cluster.getURI() + "\n");
    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(0);
  }
}
