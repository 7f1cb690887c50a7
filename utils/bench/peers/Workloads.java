/**
 * The trees, table and rbtree workloads in Java. Arguments: a name and a size.
 */
public final class Workloads {
  static long nextRandom(long x) {
    return (x * 1103515245L + 12345) & 0x7fffffffL;
  }

  static long addToChecksum(long sum, long term) {
    return (sum + term) & 0xffffffffffL;
  }

  record Tree(Tree left, Tree right) {}

  static Tree make(int depth) {
    if (depth == 0)
      return new Tree(null, null);
    Tree left = make(depth - 1), right = make(depth - 1);
    return new Tree(left, right);
  }

  static long count(Tree t) {
    return t.left == null ? 1 : 1 + count(t.left) + count(t.right);
  }

  static long trees(int max) {
    long sum = count(make(max + 1));
    Tree kept = make(max);
    for (int depth = 4; depth <= max; depth += 2)
      for (long i = 1L << (max - depth + 4); i > 0; i--)
        sum += count(make(depth));
    return sum + count(kept);
  }

  record Payload(long a, long b) {}

  record Entry(long key, Payload payload) {}

  static Entry entry(long key, long stamp) {
    return new Entry(key, new Payload(stamp, key & 255));
  }

  static long table(int steps) {
    Entry[] table = new Entry[1 << 20];
    for (int i = 0; i < table.length; i++)
      table[i] = entry(i, i);
    long x = 1, sum = 0;
    for (int i = 0; i < steps; i++) {
      x = nextRandom(x);
      Entry old = table[(int)(x >> 11)];
      sum = addToChecksum(sum, old.key + old.payload.a + old.payload.b);
      table[(int)(x >> 11)] = entry(x, i);
    }
    return sum;
  }

  record Node(boolean red, Node left, long key, Node right) {}

  static boolean isRed(Node t) { return t != null && t.red; }

  static Node rotate(Node a, long x, Node b, long y, Node c, long z, Node d) {
    return new Node(true, new Node(false, a, x, b), y,
                    new Node(false, c, z, d));
  }

  static Node insert(Node t, long key) {
    if (t == null)
      return new Node(true, null, key, null);
    if (key == t.key)
      return t;
    Node left = t.left, right = t.right;
    if (key < t.key) {
      left = insert(left, key);
      Node a = left.left, b = left.right;
      if (!t.red && left.red && isRed(a))
        return rotate(a.left, a.key, a.right, left.key, b, t.key, right);
      if (!t.red && left.red && isRed(b))
        return rotate(a, left.key, b.left, b.key, b.right, t.key, right);
    } else {
      right = insert(right, key);
      Node a = right.left, b = right.right;
      if (!t.red && right.red && isRed(a))
        return rotate(left, t.key, a.left, a.key, a.right, right.key, b);
      if (!t.red && right.red && isRed(b))
        return rotate(left, t.key, a, right.key, b.left, b.key, b.right);
    }
    return new Node(t.red, left, t.key, right);
  }

  static long fold(Node t, long depth) {
    return t == null
        ? 0
        : t.key * depth + fold(t.left, depth + 1) + fold(t.right, depth + 1);
  }

  static long rbtree(int rounds) {
    long x = 1, sum = 0;
    for (; rounds > 0; rounds--) {
      Node t = null;
      for (int i = 0; i < 10000; i++) {
        x = nextRandom(x);
        t = insert(t, x >> 11);
        if (t.red)
          t = new Node(false, t.left, t.key, t.right);
      }
      sum = addToChecksum(sum, fold(t, 1));
    }
    return sum;
  }

  public static void main(String[] args) {
    int size = Integer.parseInt(args[1]);
    if (args[0].equals("trees"))
      System.out.println(trees(size));
    else if (args[0].equals("table"))
      System.out.println(table(size));
    else if (args[0].equals("rbtree"))
      System.out.println(rbtree(size));
    else
      throw new IllegalArgumentException("no workload named " + args[0]);
  }
}
