import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Date;

/**
 * Times commands through Hive JDBC. Usage: JdbcTimer URL, with one command on each line of stdin.
 *
 * <ul>
 *   <li>{@code connect} opens and closes a connection.
 *   <li>{@code query SQL} reads every cell of a result.
 *   <li>{@code query-unpolled SQL} does so without the status call that the driver makes for every
 *       row, which costs far more than moving the data.
 * </ul>
 *
 * <p>The reply is one line: nanoseconds and, for a query, its row count and each column's checksum.
 */
public final class JdbcTimer {
  private static final int FETCH_SIZE = 10_000;

  private JdbcTimer() {}

  public static void main(String[] args) throws Exception {
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (Connection connection = connect(args[0])) {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        String[] words = line.split(" ", 2);
        long[] totals = {};
        long start = System.nanoTime();
        switch (words[0]) {
          case "connect" -> connect(args[0]).close();
          case "query" -> totals = read(connection, words[1], true);
          case "query-unpolled" -> totals = read(connection, words[1], false);
          default -> throw new IllegalArgumentException(line);
        }
        StringBuilder reply = new StringBuilder().append(System.nanoTime() - start);
        for (long total : totals) reply.append(' ').append(total);
        System.out.println(reply);
      }
    }
  }

  private static Connection connect(String url) throws SQLException {
    return DriverManager.getConnection(url, "alice", "");
  }

  private static long[] read(Connection connection, String sql, boolean poll)
      throws SQLException, ReflectiveOperationException {
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(FETCH_SIZE);
      ResultSet result = statement.executeQuery(sql);
      // A result polls through its statement, and executeQuery has already waited for the end.
      if (!poll) setStatement(result, null);
      long[] totals = new long[1 + result.getMetaData().getColumnCount()];
      while (result.next()) {
        totals[0]++;
        for (int column = 1; column < totals.length; column++) {
          totals[column] += checksum(result.getObject(column));
        }
      }
      if (!poll) setStatement(result, statement); // Or both would close the operation.
      return totals;
    }
  }

  private static void setStatement(ResultSet result, Statement statement)
      throws ReflectiveOperationException {
    Field field = result.getClass().getSuperclass().getDeclaredField("statement");
    field.setAccessible(true);
    field.set(result, statement);
  }

  /** Cheap, and easy to compute in SQL: fetch.py holds the other half. */
  private static long checksum(Object cell) {
    if (cell == null) return -1;
    if (cell instanceof String text) return text.length() + text.charAt(text.length() - 1);
    if (cell instanceof BigDecimal decimal) return decimal.scaleByPowerOfTen(2).longValue();
    if (cell instanceof Double real) return (long) (real * 8);
    if (cell instanceof Number number) return number.longValue();
    if (cell instanceof Date time) return time.getTime();
    return (Boolean) cell ? 1 : 0;
  }
}
