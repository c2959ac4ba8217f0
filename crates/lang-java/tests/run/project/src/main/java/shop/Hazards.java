package shop;

import java.awt.Font;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.math.BigInteger;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

public class Hazards {
    public static class Licence {
        private static final int SEATS = Integer.parseInt("unset");

        public static int seats() {
            return SEATS;
        }
    }

    public static void spin() {
        while (true) {
            try {
                Values.grade(1);
            } catch (Throwable ignored) {
                continue;
            }
        }
    }

    public static void exit() {
        System.exit(3);
    }

    public static void halt() {
        Runtime.getRuntime().halt(3);
    }

    public static void await() throws InterruptedException {
        new CountDownLatch(1).await();
    }

    public static void awaitStubbornly() {
        new Semaphore(0).acquireUninterruptibly();
    }

    public static void doze() throws InterruptedException {
        Thread.sleep(60_000);
    }

    public static int power() {
        return BigInteger.valueOf(3).modPow(BigInteger.ONE.shiftLeft(4_000_000), BigInteger.TEN.pow(3000)).signum();
    }

    public static int recurse() {
        return recurse() + 1;
    }

    public static int allocate() {
        return new long[1 << 29].length;
    }

    public static void stray() {
        new Thread(() -> new Semaphore(0).acquireUninterruptibly()).start();
    }

    public static int read() throws IOException {
        return System.in.read();
    }

    public static void flood() {
        for (int row = 0; row < 100_000; row++) {
            System.out.println("a line of a very long ledger");
        }
    }

    public static boolean delete() throws IOException {
        return Files.deleteIfExists(Path.of("keep.txt"));
    }

    public static void listen() throws IOException {
        new ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress()).close();
    }

    public static void start() throws IOException {
        new ProcessBuilder("/bin/true").start();
    }

    public static void localize() {
        Locale.setDefault(Locale.JAPAN);
    }

    public static void configure() {
        System.setProperty("shop.mode", "test");
    }

    public static String load(String path) throws IOException {
        return Files.readString(Path.of(path));
    }

    public static int draw() {
        BufferedImage image = new BufferedImage(8, 8, BufferedImage.TYPE_INT_RGB);
        return image.createGraphics().getFontMetrics(new Font("Dialog", Font.PLAIN, 12)).stringWidth("text");
    }
}
