import org.apache.spark.sql.api.java.UDF2;

/** The rules' Jaro-Winkler similarity, which Spark lacks. It runs in the JVM, so the cross join pays no Python. */
public class JaroWinkler implements UDF2<String, String, Double> {
  @Override
  public Double call(String a, String b) {
    if (a == null || b == null) return null;
    int reach = Math.max(0, Math.max(a.length(), b.length()) / 2 - 1);
    boolean[] taken = new boolean[b.length()];
    char[] shared = new char[a.length()];
    int matches = 0;
    for (int i = 0; i < a.length(); i++) {
      for (int j = Math.max(0, i - reach); j <= Math.min(b.length() - 1, i + reach); j++) {
        if (taken[j] || a.charAt(i) != b.charAt(j)) continue;
        taken[j] = true;
        shared[matches++] = a.charAt(i);
        break;
      }
    }
    if (matches == 0) return 0.0;
    int moved = 0;
    for (int j = 0, next = 0; j < b.length(); j++) {
      if (taken[j] && b.charAt(j) != shared[next++]) moved++;
    }
    double m = matches;
    double jaro = (m / a.length() + m / b.length() + (m - moved / 2) / m) / 3;
    int prefix = 0;
    while (prefix < Math.min(4, Math.min(a.length(), b.length())) && a.charAt(prefix) == b.charAt(prefix)) prefix++;
    return jaro > 0.7 ? jaro + 0.1 * prefix * (1 - jaro) : jaro;
  }
}
