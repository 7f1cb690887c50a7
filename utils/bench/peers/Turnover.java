import java.util.Arrays;

/** probes/turnover.c, in Java. */
public final class Turnover {
  static final int ENTRIES_PER_MIB = 3200, STEPS_PER_GAP = 16;
  static final long CHECKSUM_MASK = 0xffffffffffL;

  record Item(byte[] key, byte[] value, long id) {}

  static volatile byte[] reply;

  public static void main(String[] arguments) {
    int slots = Integer.parseInt(arguments[0]) * ENTRIES_PER_MIB;
    long x = 1, sum = 0;
    long[] gaps = new long[3 * slots / STEPS_PER_GAP];
    Item[] table = new Item[slots];
    long before = System.nanoTime();
    for (int i = 0; i < 3 * slots; i++) {
      x = (x * 1103515245L + 12345) & 0x7fffffffL;
      int at = i < slots ? i : (int)((x >> 4) % slots);
      if (i >= slots)
        sum = (sum + table[at].id + table[at].value[0]) & CHECKSUM_MASK;
      byte[] value = new byte[48 + (int)((x >> 8) % 384)];
      value[0] = (byte)(x & 127);
      table[at] = new Item(new byte[16], value, x);
      reply = new byte[256];
      if (i % STEPS_PER_GAP == STEPS_PER_GAP - 1) {
        long now = System.nanoTime();
        gaps[i / STEPS_PER_GAP] = now - before;
        before = now;
      }
    }
    Arrays.sort(gaps);
    int last = gaps.length - 1;
    for (int nines = 1, share = 10; nines <= 4; nines++, share *= 10)
      System.err.printf("gap%d_ns=%d ", nines,
                        gaps[last - gaps.length / share]);
    System.err.printf("gap_ns=%d%n", gaps[last]);
    System.out.println((sum + table[(int)(x % slots)].id) & CHECKSUM_MASK);
  }
}
