package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import org.junit.jupiter.api.Test;

class DeskTest {
    @Test
    void heavyItemsAreLarge() {
        Desk.Store store = mock(Desk.Store.class);
        Desk.Bell bell = mock(Desk.Bell.class);
        when(store.weigh(77, 0.5, true)).thenReturn(12.25);
        assertEquals(2, new Desk(store, bell).size(77));
        verify(bell).ring(1);
    }

    @Test
    void theDeskCanBeMocked() {
        Desk desk = mock(Desk.class);
        when(desk.size(5)).thenReturn((byte) 9);
        assertEquals(9, desk.size(5));
    }
}
