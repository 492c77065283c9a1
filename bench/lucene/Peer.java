import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.util.Version;

/** The Lucene peer. It speaks the line protocol of bench/protocol.ts. */
public final class Peer {
  record Request(String op, String corpus, String index, int threads, Search.Mode mode, String[] queries) {}

  private final Setup setup;
  private final Analyzer analyzer;
  private Search search;

  private Peer(Setup setup) throws Exception {
    this.setup = setup;
    this.analyzer = StandardTokens.analyzer(Path.of(setup.characters()));
  }

  public static void main(String[] args) throws Exception {
    var json = new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    var peer = new Peer(json.readValue(args[0], Setup.class));
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      System.out.println(json.writeValueAsString(peer.reply(json.readValue(line, Request.class))));
    }
  }

  private Map<String, Object> reply(Request request) throws Exception {
    long start = System.nanoTime();
    switch (request.op()) {
      case "version":
        return Map.of("version", "Lucene " + Version.LATEST + " on Java " + Runtime.version().feature());
      case "run":
        return run(request.mode(), request.queries());
      case "build":
        Build.build(setup, analyzer, Path.of(request.corpus()), Path.of(request.index()), request.threads());
        break;
      case "merge":
        Build.merge(analyzer, Path.of(request.index()));
        break;
      case "open":
        if (search != null) search.close();
        search = new Search(setup, analyzer, Path.of(request.index()));
        break;
      default:
        throw new IllegalArgumentException("unknown request " + request.op());
    }
    return Map.of("seconds", (System.nanoTime() - start) / 1e9);
  }

  private Map<String, Object> run(Search.Mode mode, String[] queries) throws Exception {
    var micros = new double[queries.length];
    var answers = new long[queries.length];
    for (int i = 0; i < queries.length; i++) {
      long start = System.nanoTime();
      answers[i] = search.answer(mode, queries[i]);
      micros[i] = (System.nanoTime() - start) / 1e3;
    }
    return Map.of("micros", micros, "answers", answers);
  }
}
