package foxtail.spark.connector.client;

import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Finds the store, on the driver. Nothing is remembered, as sessions may be different users'. */
public final class Discovery {
  private Discovery() {}

  /** Takes the options of a read, a write or a catalog. */
  public static StoreClient find(CaseInsensitiveStringMap options) {
    String optionUrl = clean(options.get("url"));
    String sessionUrl = setting("spark.foxtail.store.url");
    String environmentUrl = clean(System.getenv("FOXTAIL_STORE_URL"));
    String url = optionUrl != null ? optionUrl : sessionUrl != null ? sessionUrl : environmentUrl;
    String token = clean(options.get("token"));
    if (url == null) {
      if (token != null)
        throw new IllegalArgumentException(
            "The option `token` is set, but no `url` names its store");
      return new StoreClient(PrivateStore.endpoint());
    }

    // A token that comes with a url goes nowhere else, whatever an option names.
    Endpoint store = new Endpoint(url, null);
    String trusted = null;
    if (token == null && (sessionUrl == null ? optionUrl == null : store.isAt(sessionUrl))) {
      token = setting("spark.foxtail.store.token");
    }
    if (sessionUrl == null || store.isAt(sessionUrl)) {
      trusted = setting("spark.foxtail.store.trusted");
    }
    if (environmentUrl == null || store.isAt(environmentUrl)) {
      if (token == null) token = clean(System.getenv("FOXTAIL_STORE_TOKEN"));
      if (trusted == null) trusted = clean(System.getenv("FOXTAIL_STORE_TRUSTED"));
    }
    return new StoreClient(new Endpoint(url, token, trusted));
  }

  /** A setting of the active session, or null. */
  static String setting(String key) {
    return clean(SQLConf.get().getConfString(key, null));
  }

  private static String clean(String value) {
    return value == null || value.trim().isEmpty() ? null : value.trim();
  }
}
