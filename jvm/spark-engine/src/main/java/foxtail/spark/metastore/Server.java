package foxtail.spark.metastore;

import java.io.IOException;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.util.concurrent.Semaphore;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.TProcessor;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;

/** Speaks the metastore's Thrift protocol, with a thread for each connection. */
final class Server {
  private static final int MAX_CONNECTIONS = 1024;
  private static final long MAX_STRING_BYTES = 16 << 20;
  private static final long MAX_LIST_ITEMS = 1 << 20;

  private final TProcessor processor;
  private final Encryption encryption;
  private final Semaphore places = new Semaphore(MAX_CONNECTIONS);

  Server(ThriftHiveMetastore.Iface service, Encryption encryption) {
    this.encryption = encryption;
    processor = new ThriftHiveMetastore.Processor<>(service);
  }

  void serve(ServerSocketChannel listener) throws IOException {
    while (true) {
      Socket socket = listener.accept().socket();
      if (places.tryAcquire()) {
        new Thread(() -> converse(socket), "connection").start();
      } else {
        MetastoreMain.log("Refused a connection over the limit of " + MAX_CONNECTIONS);
        socket.close();
      }
    }
  }

  private void converse(Socket accepted) {
    try (accepted; Socket socket = encryption.secure(accepted)) {
      TProtocol protocol =
          new TBinaryProtocol(new TSocket(socket), MAX_STRING_BYTES, MAX_LIST_ITEMS, true, true);
      while (true) {
        processor.process(protocol, protocol);
      }
    } catch (TTransportException gone) {
      // This is how every conversation ends.
    } catch (TException | IOException e) {
      MetastoreMain.log("Dropped a connection: " + e);
    } finally {
      places.release();
    }
  }
}
