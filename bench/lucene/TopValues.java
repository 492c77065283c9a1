import java.io.IOException;
import java.util.Collection;
import java.util.PriorityQueue;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SortedDocValues;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.search.CollectorManager;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.SimpleCollector;

/** A `terms` aggregation over an index of one segment. It gives the sum of the ten largest buckets. */
final class TopValues extends SimpleCollector implements CollectorManager<TopValues, Long> {
  private static final int BUCKETS = 10;

  private final String field;
  private SortedSetDocValues values;
  private SortedDocValues single;
  private int[] counts = {};

  private TopValues(String field) {
    this.field = field;
  }

  static long sum(IndexSearcher searcher, Query query, String field) throws IOException {
    CollectorManager<TopValues, Long> manager = new TopValues(field);
    return searcher.search(query, manager);
  }

  @Override
  public TopValues newCollector() {
    return this;
  }

  @Override
  public ScoreMode scoreMode() {
    return ScoreMode.COMPLETE_NO_SCORES;
  }

  @Override
  protected void doSetNextReader(LeafReaderContext segment) throws IOException {
    values = DocValues.getSortedSet(segment.reader(), field);
    single = DocValues.unwrapSingleton(values);
    counts = new int[(int) values.getValueCount()];
  }

  @Override
  public void collect(int doc) throws IOException {
    if (single != null) {
      if (single.advanceExact(doc)) counts[single.ordValue()]++;
    } else if (values.advanceExact(doc)) {
      for (int left = values.docValueCount(); left > 0; left--) counts[(int) values.nextOrd()]++;
    }
  }

  @Override
  public Long reduce(Collection<TopValues> collectors) throws IOException {
    var largest = new PriorityQueue<Integer>((a, b) -> counts[a] - counts[b]);
    for (int ordinal = 0; ordinal < counts.length; ordinal++) {
      if (counts[ordinal] <= (largest.size() < BUCKETS ? 0 : counts[largest.peek()])) continue;
      largest.add(ordinal);
      if (largest.size() > BUCKETS) largest.poll();
    }
    long sum = 0;
    for (int ordinal : largest) {
      values.lookupOrd(ordinal);
      sum += counts[ordinal];
    }
    return sum;
  }
}
