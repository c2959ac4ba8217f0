package shop;

import org.junit.jupiter.api.Test;

class BlockingTest {
    @Test
    void neverEnds() throws InterruptedException {
        Hazards.await();
    }
}
