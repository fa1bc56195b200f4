import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Usage: JdbcLogins URL... Prints "=> " and the user, or the failure, for each. It sends and
 * receives megabytes, with whichever driver is on the class path.
 */
public final class JdbcLogins {
  private static final String TEXT = "0123456789".repeat(300_000);

  public static void main(String[] urls) {
    for (String url : urls) {
      try {
        System.out.println("=> " + userOf(url));
      } catch (SQLException | RuntimeException e) {
        System.out.println("=> " + e);
        e.printStackTrace();
      }
    }
  }

  private static String userOf(String url) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT current_user(), '" + TEXT + "' AS text")) {
      if (!row.next() || !TEXT.equals(row.getString(2))) throw new SQLException("Text has changed");
      return row.getString(1);
    }
  }
}
