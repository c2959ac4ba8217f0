package shop;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Scanner;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;

/** Plays the scene that its argument names. Nothing in it can be called by a test, so none of it is recorded. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws Exception {
        Main.class.getDeclaredMethod(arguments[0]).invoke(null);
    }

    private static Desk desk() {
        return new Desk(new Desk.Store() {
            @Override
            public Optional<Desk.Item> find(String sku) {
                Thread.yield();
                return sku.equals("gone") ? Optional.empty() : Optional.of(new Desk.Item(sku, sku.length()));
            }

            @Override
            public double weigh(long id, double tare, boolean wet) {
                return id < 0 ? Main.<RuntimeException>sneak(new IOException("scale is off")) : id + tare;
            }
        }, new Desk.Bell() {
            @Override
            public void ring(int times) {}
        });
    }

    @SuppressWarnings("unchecked")
    private static <E extends Throwable> double sneak(Throwable thrown) throws E {
        throw (E) thrown;
    }

    private static void dependencies() {
        Desk desk = desk();
        System.out.println(desk.total(new ArrayList<>(Arrays.asList("lamp", "gone"))) + " " + desk.size(40));
        try {
            desk.size(-1);
        } catch (Exception thrown) {
            System.out.println(thrown + " " + thrown.getStackTrace()[0].getLineNumber());
        }
    }

    private static void values() throws InterruptedException {
        Object[] values = {
            "a \"quoted\"\n名😀", "half \ud800", 'x', 7L, 1.5f, Double.NaN, new BigDecimal("34.90"),
            new BigDecimal("1e999999999"), Values.Tier.GOLD, Optional.of(3), LocalDate.of(2025, 3, 14),
            Clock.fixed(Instant.ofEpochSecond(1_741_948_200), ZoneOffset.ofHours(8)), Duration.ofMillis(5), new UUID(1, 2),
            new byte[] {1, -1}, "secret".toCharArray(), new int[][] {{1}, {2, 3}}, Collections.singletonMap("k", 1),
            Collections.singletonMap(1, "v"), new TreeSet<>(Arrays.asList(2, 1)), new Object(), new Values.Loud("said")
        };
        for (Object value : values) {
            Values.take(value);
        }
        Values.Node ring = new Values.Node();
        ring.next = new Values.Node();
        ring.next.next = ring;
        Values.link(ring, ring);
        Values.names(Collections.unmodifiableList(Arrays.asList("plain")));
        Values.names(Collections.unmodifiableList(new Values.Lazy()));
        Values.names(lockedForEver());
        System.out.println("touches: " + Values.Lazy.touches);
    }

    private static List<String> lockedForEver() throws InterruptedException {
        List<String> list = Collections.synchronizedList(Arrays.asList("locked"));
        CountDownLatch locked = new CountDownLatch(1);
        Thread holder = new Thread(() -> {
            synchronized (list) {
                locked.countDown();
                while (true) {
                    java.util.concurrent.locks.LockSupport.park();
                }
            }
        });
        holder.setDaemon(true);
        holder.start();
        locked.await();
        return list;
    }

    private static void large() {
        Values.Node chain = null;
        for (int count = 0; count < 100_000; count++) {
            Values.Node node = new Values.Node();
            node.next = chain;
            chain = node;
        }
        Values.link(chain, null);
        Values.names(Collections.nCopies(1_000_000, "again"));
        Values.take(String.join("", Collections.nCopies(1_000_000, "long")));
        Values.take(Collections.nCopies(100, Collections.nCopies(100, Collections.nCopies(100, "wide"))));
        try {
            Values.depth(-1);
        } catch (StackOverflowError expected) {
            System.out.println(Values.zone("AT"));
        }
    }

    private static void crowd() throws InterruptedException {
        Desk desk = desk();
        Thread[] threads = new Thread[8];
        for (int at = 0; at < threads.length; at++) {
            String prefix = "t" + at + "-";
            threads[at] = new Thread(() -> IntStream.range(0, 50)
                    .forEach(turn -> desk.total(new ArrayList<>(Arrays.asList(prefix + turn, prefix + "last")))));
            threads[at].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private static void flood() {
        String text = String.join("", Collections.nCopies(2000, "heavy"));
        for (int count = 0; count < 5000; count++) {
            Values.take(text);
        }
        System.out.println("done");
    }

    private static void serve() {
        for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); ) {
            System.out.println(Values.zone(lines.nextLine()));
        }
        System.exit(3);
    }
}
