import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;

/** The tokens of the `standard` analyzer: ASCII directly, the rest by the table of bench/characters.ts. */
final class StandardTokens extends Tokenizer {
  /** Lucene refuses a term of over 32,766 bytes. */
  private static final int MAX_TOKEN_CHARS = 10_000;

  private static final int GAP_BETWEEN_VALUES = 100;
  private static final char[] SPACE = {' '};
  private static final char[] ASCII = new char[128];

  static {
    for (char c = 0; c < ASCII.length; c++) ASCII[c] = Character.isLetterOrDigit(c) ? Character.toLowerCase(c) : ' ';
  }

  private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
  private final OffsetAttribute offsets = addAttribute(OffsetAttribute.class);

  /** By code point, what stands for it. A space ends a token. */
  private final char[][] replacements;

  private char[] text = new char[4096];
  private int textLength;
  private int at;

  /** The last replacement, how much of it is used, and where its character starts. */
  private char[] pending = SPACE;

  private int pendingAt;
  private int pendingFrom;

  private StandardTokens(char[][] replacements) {
    this.replacements = replacements;
    term.resizeBuffer(MAX_TOKEN_CHARS);
  }

  static Analyzer analyzer(Path table) throws IOException {
    var replacements = new char[Character.MAX_CODE_POINT + 1][];
    Arrays.fill(replacements, SPACE);
    for (String line : Files.readAllLines(table)) {
      String[] parts = line.split("\t", 2);
      replacements[Integer.parseInt(parts[0])] = parts[1].toCharArray();
    }
    return new Analyzer() {
      @Override
      protected TokenStreamComponents createComponents(String field) {
        return new TokenStreamComponents(new StandardTokens(replacements));
      }

      @Override
      public int getPositionIncrementGap(String field) {
        return GAP_BETWEEN_VALUES;
      }
    };
  }

  @Override
  public void reset() throws IOException {
    super.reset();
    textLength = at = 0;
    pendingAt = pending.length;
    for (int read; (read = input.read(text, textLength, text.length - textLength)) > 0; ) {
      textLength += read;
      if (textLength == text.length) text = Arrays.copyOf(text, 2 * textLength);
    }
  }

  @Override
  public boolean incrementToken() {
    clearAttributes();
    char[] token = term.buffer();
    int length = 0, from = 0, to = 0, at = this.at;
    while (true) {
      char c;
      int source = at;
      if (pendingAt < pending.length) {
        c = pending[pendingAt++];
        source = pendingFrom;
      } else if (at == textLength) {
        break;
      } else if (text[at] < ASCII.length) {
        c = ASCII[text[at++]];
      } else {
        int codePoint = Character.codePointAt(text, at, textLength);
        pending = replacements[codePoint];
        pendingAt = 0;
        pendingFrom = at;
        at += Character.charCount(codePoint);
        continue;
      }
      if (c != ' ') {
        if (length == 0) from = source;
        if (length < MAX_TOKEN_CHARS) token[length++] = c;
        to = at;
      } else if (length > 0) {
        break;
      }
    }
    this.at = at;
    term.setLength(length);
    offsets.setOffset(from, to);
    return length > 0;
  }

  @Override
  public void end() throws IOException {
    super.end();
    offsets.setOffset(textLength, textLength);
  }
}
