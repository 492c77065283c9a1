import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.document.DoubleField;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.Field.Store;
import org.apache.lucene.document.KeywordField;
import org.apache.lucene.document.LongField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.store.MMapDirectory;

/** From a JSON Lines file to a committed index. */
final class Build {
  private static final int BUFFER_MB = 1024;
  private static final int CHUNK_BYTES = 1 << 18;
  private static final JsonFactory JSON = new JsonFactory();

  private final Map<String, String> kinds = new HashMap<>();
  private final InputStream input;
  private final IndexWriter writer;

  private Build(Setup setup, InputStream input, IndexWriter writer) {
    for (var field : setup.fields()) kinds.put(field.get(0), field.get(1));
    this.input = input;
    this.writer = writer;
  }

  static void build(Setup setup, Analyzer analyzer, Path corpus, Path index, int threads) throws Exception {
    var config = new IndexWriterConfig(analyzer).setRAMBufferSizeMB(BUFFER_MB).setUseCompoundFile(false);
    try (var input = new BufferedInputStream(Files.newInputStream(corpus));
        var writer = new IndexWriter(new MMapDirectory(index), config.setMergePolicy(NoMergePolicy.INSTANCE));
        var pool = Executors.newFixedThreadPool(threads)) {
      Callable<Void> task = new Build(setup, input, writer)::work;
      for (var outcome : pool.invokeAll(Collections.nCopies(threads, task))) outcome.get();
      writer.commit();
    }
  }

  static void merge(Analyzer analyzer, Path index) throws IOException {
    var config = new IndexWriterConfig(analyzer).setUseCompoundFile(false);
    config.getMergePolicy().setNoCFSRatio(0);
    try (var writer = new IndexWriter(new MMapDirectory(index), config)) {
      writer.forceMerge(1);
    }
  }

  private Void work() throws IOException {
    var document = new ArrayList<Field>();
    for (byte[] chunk; (chunk = nextLines()).length > 0; ) {
      try (var json = JSON.createParser(chunk)) {
        while (json.nextToken() != null) {
          document.clear();
          addValues(json, "", document);
          writer.addDocument(document);
        }
      }
    }
    // Left to the commit, the threads' buffers would be written one after another.
    writer.flushNextBuffer();
    return null;
  }

  private synchronized byte[] nextLines() throws IOException {
    var lines = new ByteArrayOutputStream(CHUNK_BYTES + CHUNK_BYTES / 8);
    lines.writeBytes(input.readNBytes(CHUNK_BYTES));
    for (int next; (next = input.read()) != -1 && next != '\n'; ) lines.write(next);
    return lines.toByteArray();
  }

  private void addValues(JsonParser json, String name, List<Field> document) throws IOException {
    switch (json.currentToken()) {
      case START_OBJECT -> {
        for (String key; (key = json.nextFieldName()) != null; ) {
          json.nextToken();
          addValues(json, name.isEmpty() ? key : name + "." + key, document);
        }
      }
      case START_ARRAY -> {
        while (json.nextToken() != JsonToken.END_ARRAY) addValues(json, name, document);
      }
      case VALUE_NULL -> {}
      default -> document.add(field(json, name));
    }
  }

  private Field field(JsonParser json, String name) throws IOException {
    return switch (kinds.getOrDefault(name, "")) {
      case "id" -> new StringField(name, json.getText(), Store.YES);
      case "text" -> new TextField(name, json.getText(), Store.YES);
      case "keyword" -> new KeywordField(name, json.getText(), Store.YES);
      case "long" -> new LongField(name, json.getValueAsLong(), Store.YES);
      case "double" -> new DoubleField(name, json.getValueAsDouble(), Store.YES);
      default -> throw new IOException("the schema lacks the field " + name);
    };
  }
}
