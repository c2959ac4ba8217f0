package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.mock;

import org.junit.jupiter.api.Test;

class ValuesTest {
    @Test
    void gradesAfterMocking() {
        assertEquals("[0, 0, 0]", Values.audit(mock(Values.Ledger.class)));
        assertEquals(2, Values.grade(State.table(1)));
    }
}
