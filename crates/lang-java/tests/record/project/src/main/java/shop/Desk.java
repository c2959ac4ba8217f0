package shop;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

public class Desk {
    public interface Finder<T> {
        Optional<T> find(String sku);
    }

    public interface Store extends Finder<Item> {
        double weigh(long id, double tare, boolean wet);
    }

    public abstract static class Bell {
        public abstract void ring(int times);

        public void ringTwice() {
            ring(2);
        }
    }

    public static class Item {
        private final String sku;
        private final long cents;

        public Item(String sku, long cents) {
            this.sku = sku;
            this.cents = cents;
        }
    }

    static int surcharge = 3;

    private final Store store;
    private final Bell bell;

    public Desk(Store store, Bell bell) {
        this.store = store;
        this.bell = bell;
    }

    public long total(List<String> skus) {
        List<Optional<Item>> found = skus.stream().map(store::find).collect(Collectors.toList());
        skus.clear();
        long total = surcharge;
        for (Optional<Item> item : found) {
            total += price(item);
        }
        bell.ringTwice();
        return total;
    }

    private static long price(Optional<Item> item) {
        return item.isPresent() ? item.get().cents : 0;
    }

    public byte size(long id) {
        try {
            if (store.weigh(id, 0.5, true) > 10) {
                return 2;
            }
            return 1;
        } finally {
            bell.ring(1);
        }
    }
}
