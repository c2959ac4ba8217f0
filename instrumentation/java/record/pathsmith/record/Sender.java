package pathsmith.record;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The one thread that talks to the collector. While there is none, nothing is recorded. */
final class Sender implements Runnable {
    private static final int GREETING_MILLIS = 2000;
    /** How long the program's end waits for the queue, and then for the count of what was left in it. */
    private static final int FLUSH_MILLIS = 2000;
    private static final int FAREWELL_MILLIS = 500;
    private static final int NAP_MILLIS = 50;
    private static final int RETRY_MILLIS = 1000;

    private final String addressFile;
    private final Sampler sampler;
    private final Outbox outbox;
    private final Thread thread = new Thread(this, "pathsmith-sender");
    private final CountDownLatch tried = new CountDownLatch(1);
    private volatile boolean ending;
    private volatile boolean overdue;

    Sender(String addressFile, Sampler sampler, Outbox outbox) {
        this.addressFile = addressFile;
        this.sampler = sampler;
        this.outbox = outbox;
    }

    /** Waits for the first try at connecting, so that a program's first calls are not missed. */
    void start() {
        outbox.reader = thread;
        thread.setDaemon(true);
        thread.start();
        Runtime.getRuntime().addShutdownHook(new Thread("pathsmith-flush") {
            @Override
            public void run() {
                flush();
            }
        });
        try {
            tried.await(GREETING_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
        }
    }

    private void flush() {
        ending = true;
        LockSupport.unpark(thread);
        try {
            thread.join(FLUSH_MILLIS);
            overdue = true;
            thread.join(FAREWELL_MILLIS);
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void run() {
        while (!ending) {
            try (Socket socket = new Socket(Proxy.NO_PROXY)) {
                Settings settings = new Settings(addressFile);
                greet(socket, settings);
                sampler.open(settings);
                tried.countDown();
                stream(socket);
            } catch (Throwable gone) {
                // Even running out of memory is the program's to report, not this thread's.
                sampler.close();
                outbox.dropAll();
                tried.countDown();
                nap(RETRY_MILLIS);
            }
        }
    }

    private static void greet(Socket socket, Settings settings) throws IOException {
        InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        socket.connect(new InetSocketAddress(loopback, settings.port), GREETING_MILLIS);
        socket.setSoTimeout(GREETING_MILLIS);
        socket.getOutputStream().write(line(settings.hello));
        InputStream in = socket.getInputStream();
        for (byte expected : line(settings.welcome)) {
            if (in.read() != (expected & 0xff)) {
                throw new IOException("not the collector");
            }
        }
        socket.setSoTimeout(1);
    }

    private void stream(Socket socket) throws IOException {
        OutputStream out = new BufferedOutputStream(socket.getOutputStream(), 65_536);
        int warned = 0;
        for (boolean isLast = false; !isLast; ) {
            nap(NAP_MILLIS);
            isLast = ending;
            if (isLast) {
                sampler.close();
            } else {
                sampler.refill();
            }
            for (; warned < outbox.warnings.size(); warned++) {
                out.write(new Json().raw("{\"warning\":").text(outbox.warnings.get(warned)).raw("}\n").toBytes());
            }
            checkListening(socket);
            for (byte[] record = outbox.take(); record != null; record = outbox.take()) {
                out.write(record);
                if (overdue) {
                    outbox.dropAll();
                }
            }
            long dropped = outbox.dropped.get();
            if (dropped > 0) {
                out.write(line("{\"dropped\":" + dropped + "}"));
            }
            out.flush();
            outbox.dropped.addAndGet(-dropped);
        }
    }

    /** A write to a collector that has gone succeeds once, and an idle program would never learn of a new one. */
    private static void checkListening(Socket socket) throws IOException {
        try {
            socket.getInputStream().read();
        } catch (SocketTimeoutException silent) {
            return;
        }
        throw new IOException("the collector has gone");
    }

    private void nap(int millis) {
        // Some programs interrupt every thread, which would end all later naps at once.
        Thread.interrupted();
        if (!ending) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
        }
    }

    private static byte[] line(String text) {
        return (text + "\n").getBytes(StandardCharsets.UTF_8);
    }
}
