package generated;

import java.util.List;
import lombok.*;

/** Code to which a processor adds branches that have no source. */
@Data @Builder @AllArgsConstructor
public class Generated {
    @NonNull private final String name;
    @Builder.Default private int limit = System.nanoTime() > 0 ? 1 : 2;
    @Singular private List<String> tags;

    @Synchronized
    boolean locked() { return limit > 9; }

    @SneakyThrows
    int check(@NonNull String text) {
        @Cleanup val reader = new java.io.StringReader(text);
        return reader.read() > getLimit() ? 1 : 0;
    }
}
