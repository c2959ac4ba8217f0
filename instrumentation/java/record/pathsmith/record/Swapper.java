package pathsmith.record;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Loads the recording copy of a class in its place, if that copy was made from the very same code. */
public final class Swapper implements ClassFileTransformer {
    private static final String DIRECTORY = "pathsmith/copies/";

    private final ZipFile jar;
    private final Outbox outbox;
    private final Set<String> names = new HashSet<>();

    Swapper(ZipFile jar, Outbox outbox) {
        this.jar = jar;
        this.outbox = outbox;
        for (ZipEntry entry : Collections.list(jar.entries())) {
            String path = entry.getName();
            if (path.startsWith(DIRECTORY)) {
                names.add(path.substring(DIRECTORY.length(), path.lastIndexOf('.')));
            }
        }
    }

    /** Where the agent's jar keeps the copy of a class. */
    public static String entryOf(ClassFile original) {
        return DIRECTORY + original.name() + "." + Long.toHexString(Fingerprint.of(original));
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> loaded, ProtectionDomain domain, byte[] bytes) {
        if (!names.contains(name)) {
            return null;
        }
        String obstacle;
        try {
            ZipEntry copy = jar.getEntry(entryOf(new ClassFile(bytes)));
            if (copy == null) {
                obstacle = "it differs from the sources that the agent was built from; build both from the same"
                        + " sources with the same JDK, and name this agent before any other";
            } else if (Class.forName(Recorder.class.getName(), false, loader) != Recorder.class) {
                obstacle = "its class loader finds another agent's classes";
            } else {
                return read(jar, copy);
            }
        } catch (ClassNotFoundException hidden) {
            obstacle = "its class loader hides the agent; let it load pathsmith.* from its parent";
        } catch (IOException | RuntimeException failure) {
            obstacle = "it could not be read: " + failure.getClass().getName();
        }
        outbox.warn(name.replace('/', '.') + " is not recorded, because " + obstacle);
        return null;
    }

    static byte[] read(ZipFile jar, ZipEntry entry) throws IOException {
        try (InputStream in = jar.getInputStream(entry)) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] block = new byte[8192];
            for (int length = in.read(block); length >= 0; length = in.read(block)) {
                bytes.write(block, 0, length);
            }
            return bytes.toByteArray();
        }
    }
}
