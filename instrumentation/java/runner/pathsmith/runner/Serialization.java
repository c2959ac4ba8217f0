package pathsmith.runner;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;

/** Writes an object to a stream and reads it back, as crates/lang-java/src/emit/serialization.rs has a test do. */
final class Serialization {
    private Serialization() {}

    /** An object that does not survive makes no test, since the fault may lie in any part that it was given. */
    static Object copy(Object original, Class<?> type, ClassLoader loader) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(original);
            }
            return type.cast(new Reader(bytes.toByteArray(), loader).readObject());
        } catch (IOException | ClassNotFoundException | RuntimeException cause) {
            throw new Builder.Refusal("it cannot be serialized: " + cause);
        }
    }

    /** A plain stream would look for classes in the runner's own loader. */
    private static final class Reader extends ObjectInputStream {
        private final ClassLoader loader;

        Reader(byte[] bytes, ClassLoader loader) throws IOException {
            super(new ByteArrayInputStream(bytes));
            this.loader = loader;
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass described) throws IOException, ClassNotFoundException {
            try {
                return Class.forName(described.getName(), false, loader);
            } catch (ClassNotFoundException primitive) {
                return super.resolveClass(described);
            }
        }
    }
}
