import java.util.List;

/** What the driver knows of the corpus: `Setup` in bench/protocol.ts. Each field is a name and a kind. */
record Setup(String characters, List<List<String>> fields, String keywordField, String longField, long[] range) {
  String[] textFields() {
    return fields.stream().filter(field -> field.get(1).equals("text")).map(List::getFirst).toArray(String[]::new);
  }
}
