import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.document.LongField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Term;
import org.apache.lucene.queryparser.classic.MultiFieldQueryParser;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.FuzzyQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortedNumericSelector;
import org.apache.lucene.search.TopFieldCollectorManager;
import org.apache.lucene.search.TopScoreDocCollectorManager;
import org.apache.lucene.search.uhighlight.CustomSeparatorBreakIterator;
import org.apache.lucene.search.uhighlight.FieldHighlighter;
import org.apache.lucene.search.uhighlight.UnifiedHighlighter;
import org.apache.lucene.store.MMapDirectory;

/** One query, from its string to its answer. */
final class Search {
  record Mode(int top, boolean count, boolean apart, boolean documents, boolean aggregate, boolean sort, boolean filter) {}

  private final Setup setup;
  private final String[] textFields;
  private final DirectoryReader reader;
  private final IndexSearcher searcher;
  private final StoredFields stored;
  private final QueryParser parser;
  private final Snippets snippets;

  /** Keeps the compiler from dropping work whose result is not otherwise used. */
  Object sink;

  Search(Setup setup, Analyzer analyzer, Path index) throws IOException {
    this.setup = setup;
    textFields = setup.textFields();
    var directory = new MMapDirectory(index);
    // A newly opened index then pays for no page faults.
    directory.setPreload(MMapDirectory.ALL_FILES);
    reader = DirectoryReader.open(directory);
    searcher = new IndexSearcher(reader);
    searcher.setQueryCache(null);
    stored = reader.storedFields();
    parser =
        textFields.length == 1
            ? new QueryParser(textFields[0], analyzer)
            : new MultiFieldQueryParser(textFields, analyzer);
    parser.setSplitOnWhitespace(true);
    parser.setAutoGeneratePhraseQueries(true);
    snippets = new Snippets(analyzer);
  }

  void close() throws IOException {
    reader.close();
  }

  long answer(Mode mode, String text) throws Exception {
    Query query = parser.parse(text);
    if (text.indexOf('~') >= 0) query = withEveryVariant(query, mode.top() > 0 && !mode.sort());
    if (mode.filter()) {
      var range = LongField.newRangeQuery(setup.longField(), setup.range()[0], setup.range()[1]);
      query = new BooleanQuery.Builder().add(query, Occur.MUST).add(range, Occur.FILTER).build();
    }
    if (mode.aggregate()) return TopValues.sum(searcher, query, setup.keywordField());
    if (mode.top() == 0) return searcher.count(query);
    if (mode.sort()) return lastSorted(query, mode.top());
    boolean counting = mode.count() && !mode.apart();
    var top = searcher.search(query, new TopScoreDocCollectorManager(mode.top(), counting ? Integer.MAX_VALUE : mode.top()));
    sink = top;
    if (mode.documents()) fetch(query, top.scoreDocs);
    if (counting) return top.totalHits.value();
    return mode.count() ? searcher.count(query) : top.scoreDocs.length;
  }

  /** By default a fuzzy word stops at 50 variants, and would find fewer documents than the other engines. */
  private static Query withEveryVariant(Query query, boolean scored) {
    if (query instanceof BooleanQuery bool) {
      var clauses = new BooleanQuery.Builder();
      for (var clause : bool) clauses.add(withEveryVariant(clause.query(), scored), clause.occur());
      return clauses.build();
    }
    if (!(query instanceof FuzzyQuery fuzzy)) return query;
    int most = IndexSearcher.getMaxClauseCount();
    var rewrite = scored ? FuzzyQuery.defaultRewriteMethod(most) : MultiTermQuery.CONSTANT_SCORE_BLENDED_REWRITE;
    return new FuzzyQuery(fuzzy.getTerm(), fuzzy.getMaxEdits(), 0, most, true, rewrite);
  }

  private long lastSorted(Query query, int top) throws IOException {
    var order = LongField.newSortField(setup.longField(), true, SortedNumericSelector.Type.MAX, Long.MIN_VALUE);
    ScoreDoc[] hits = searcher.search(query, new TopFieldCollectorManager(new Sort(order), top, top)).scoreDocs;
    long last = hits.length == 0 ? 0 : (Long) ((FieldDoc) hits[hits.length - 1]).fields[0];
    return last == Long.MIN_VALUE ? 0 : last;
  }

  private void fetch(Query query, ScoreDoc[] hits) throws IOException {
    if (hits.length == 0) return;
    var highlighter = snippets.of(textFields[0], query);
    for (var hit : hits) {
      String text = stored.document(hit.doc).get(textFields[0]);
      if (text != null) sink = highlighter.highlightFieldForDoc(null, -1, text);
    }
  }

  /** Highlights text that is loaded already, setting up once a query. The public calls repeat one or the other. */
  private static final class Snippets extends UnifiedHighlighter {
    Snippets(Analyzer analyzer) {
      // The JDK's sentence iterator is far slower than this.
      super(builderWithoutSearcher(analyzer).withBreakIterator(() -> new CustomSeparatorBreakIterator('.')));
    }

    FieldHighlighter of(String field, Query query) {
      Set<Term> terms = extractTerms(query);
      return getFieldHighlighter(field, query, terms, 1);
    }
  }
}
